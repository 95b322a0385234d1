import getpass
import shutil
import socket
import subprocess
import time

import pytest

from support import unavailable


@pytest.fixture(scope="session")
def mysql_url(tmp_path_factory):
    """A MySQL server of our own on loopback."""
    pymysql = pytest.importorskip("pymysql")
    mysqld = shutil.which("mysqld", path="/opt/mysql/bin")
    if not mysqld:
        unavailable("needs MySQL 8.4: run .ci/setup/mysql.sh")
    folder = tmp_path_factory.mktemp("mysql")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [mysqld, "--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}/data"]
    command += ["--innodb-flush-method=nosync", "--skip-log-bin", "--innodb-doublewrite=0"]
    subprocess.run([*command, "--initialize-insecure"], check=True, capture_output=True)
    command += ["--bind-address=127.0.0.1", f"--port={port}", "--socket=mysql.sock", "--mysqlx=0"]
    server = subprocess.Popen([*command, "--performance-schema=0"], stderr=subprocess.DEVNULL)
    try:
        while True:
            assert server.poll() is None, "mysqld did not start"
            try:
                connection = pymysql.connect(host="127.0.0.1", port=port, user="root")
                break
            except pymysql.OperationalError:
                time.sleep(0.2)
        with connection, connection.cursor() as cursor:
            cursor.execute("CREATE USER admin IDENTIFIED BY 'swordfish'")
            cursor.execute("GRANT ALL ON *.* TO admin WITH GRANT OPTION")
        yield f"mysql+pymysql://admin:swordfish@127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()
