"""A private Virtuoso on loopback, for the tests and the benchmark."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

MAX_ROWS = 500
_SETTINGS = """\
[Database]
DatabaseFile = graph.db
ErrorLogFile = graph.log
LockFile = graph.lck
TransactionFile = graph.trx
xa_persistent_file = graph.pxa
TempStorage = TempDatabase

[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx

[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = 40000
MaxDirtyBuffers = 30000
ThreadsPerQuery = 1
CheckpointInterval = 0
SchedulerInterval = 0

[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 4

[Zero Config]
ServerName =

[SPARQL]
ResultSetMaxRows = {max_rows}
"""


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def serving(triples, max_rows=MAX_ROWS):
    """Load an N-Triples file into a new database in its folder, and yield the endpoint's address."""
    folder, (sql_port, http_port) = triples.parent, free_ports(2)
    (folder / "virtuoso.ini").write_text(_SETTINGS.format(sql_port=sql_port, http_port=http_port, max_rows=max_rows))
    log = folder / "server.out"
    with log.open("w") as output:
        server = subprocess.Popen(["virtuoso-t", "+foreground"], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 300
        while "Server online at" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        load = f"exec=ld_dir('.', '{triples.name}', 'urn:graph'); rdf_loader_run();"
        loaded = subprocess.run(
            ["isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba", load], check=True, capture_output=True, text=True
        )
        assert "Error" not in loaded.stdout + loaded.stderr, loaded
        yield f"http://127.0.0.1:{http_port}/sparql"
    finally:
        server.kill()
        server.wait()
