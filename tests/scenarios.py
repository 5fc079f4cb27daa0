from dejahunt.knowledge.scenarios.reader import read_yaml


def read_scenario(text):
    return read_yaml(text).checked()
