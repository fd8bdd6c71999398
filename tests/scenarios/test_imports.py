"""The layout of provider/: includes run one way, and each header says what it is for."""

import re

from support.machine import REPOSITORY

LAYERS = """
    base guard catalog scan source lock fetch unpack store prefix external user_files
    host gpu emit flow cli
""".split()


def test_a_layer_knows_only_earlier_ones():
    files = [*REPOSITORY.glob("provider/*/*.[ch]pp")]
    assert {file.parent.name for file in files} == set(LAYERS)
    for file in files:
        for layer in re.findall(r'#include "(\w+)/', file.read_text()):
            assert LAYERS.index(layer) <= LAYERS.index(file.parent.name), file


def test_each_header_opens_with_its_job():
    headers = [*REPOSITORY.glob("provider/*/*.hpp")]
    assert headers and not [file for file in headers if not file.read_text().startswith("// ")]
