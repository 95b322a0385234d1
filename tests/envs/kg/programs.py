"""Random programs, and their meaning in plain set algebra."""

from collections import defaultdict

from agent_envs.envs.kg.program import Entity, Extreme, Hop, Intersection, left_out, size


def random_program(rng, world, entities):
    """Up to five steps, each with a name that the graph lists at that point."""
    graph, ontology = world

    def hop(source):
        relations = sorted(name for name in graph.properties(source) if name in ontology.ranges)
        return Hop(source, rng.choice(relations or sorted(ontology.ranges)))

    program = hop(Entity(rng.choice(entities)))
    for _ in range(rng.randrange(5)):
        step, members = rng.choice(["hop", "hop", "intersect", "rank"]), graph.members(program)
        attributes = sorted(ontology.attributes.intersection(graph.properties(program)))
        if not members or size(program) > 12:
            break
        if step == "rank" and attributes:
            program = Extreme(program, rng.choice(attributes), rng.random() < 0.5)
        elif step == "intersect":
            member = rng.choice(members)
            nearby = Entity(rng.choice(graph.members(hop(Entity(member))) or [member]))
            sides = [hop(nearby) for _ in range(4)]
            program = Intersection(program, max(sides, key=lambda side: graph.count(side, [member])))
        else:
            program = hop(program)
    return program


class SetAlgebra:
    def __init__(self, triples):
        self.facts = defaultdict(lambda: defaultdict(set))
        for subject, name, item in triples:
            self.facts[subject][name].add(item)

    def objects(self, node, name):
        return self.facts[node].get(name, set())

    def members(self, program):
        return self.reach(program) - left_out(program)

    def reach(self, program):
        match program:
            case Entity(entity):
                return {entity}
            case Hop(source, relation):
                return {item for node in self.reach(source) for item in self.objects(node, relation)}
            case Intersection(left, right):
                return self.reach(left) & self.reach(right)
            case Extreme(source, attribute, largest):
                pairs = [(value, node) for node in self.members(source) for value in self.objects(node, attribute)]
                best = (max if largest else min)(pairs)[0]
                return {node for value, node in pairs if value == best}
