"""A small SPARQL service on loopback, over Oxigraph, which accepts only the standard language."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pyoxigraph

from agent_envs.envs.kg.program import ANYTHING, Count, Entity, Extreme, Hop, Intersection
from agent_envs.envs.kg.sparql import NAMESPACE


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        query = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"][0]
        self.server.authorization = self.headers["Authorization"]
        status, headers, body = self.server.respond(query)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Service(ThreadingHTTPServer):
    """Tests replace `respond` to make it misbehave."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/sparql"
        self.hold([])

    def hold(self, triples):
        def term(item):
            return pyoxigraph.NamedNode(NAMESPACE + item) if isinstance(item, str) else pyoxigraph.Literal(item)

        self.store = pyoxigraph.Store()
        self.store.extend(pyoxigraph.Quad(*map(term, triple)) for triple in triples)

    def respond(self, query):
        return 200, {}, self.store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON)

    def handle_error(self, request, client_address):
        """A client that has timed out is gone when its answer is written."""


@contextmanager
def running():
    with Service() as service:
        thread = threading.Thread(target=service.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield service
        finally:
            service.shutdown()
            thread.join()


def graph_for(task):
    """A made-up graph in which the task's solution gives its answer."""
    triples = []

    def plant(program, nodes):
        match program:
            case Hop(Entity(entity), relation):
                triples.extend(("m.someone" if entity == ANYTHING else entity, relation, node) for node in nodes)
            case Hop(source, relation):
                middle = f"m.middle{len(triples)}"
                triples.extend((middle, relation, node) for node in nodes)
                plant(source, [middle])
            case Intersection(left, right):
                plant(left, nodes)
                plant(right, nodes)
            case Extreme(source, attribute, largest):
                triples.extend([("m.loser", attribute, float(not largest))])
                triples.extend((node, attribute, float(largest)) for node in nodes)
                plant(source, [*nodes, "m.loser"])
            case Count(source):
                plant(source, [f"m.counted{number}" for number in range(int(nodes[0]))])

    plant(task.solution, sorted(task.answer))
    return triples
