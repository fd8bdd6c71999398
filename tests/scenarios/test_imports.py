"""Imports run one way."""

import re

from support.machine import REPOSITORY

LAYERS = "base guard catalog scan source lock fetch unpack store prefix host gpu emit flow cli".split()


def test_a_layer_knows_only_earlier_ones():
    files = [*REPOSITORY.glob("provider/*/*.[ch]pp")]
    assert {file.parent.name for file in files} == set(LAYERS)
    for file in files:
        for layer in re.findall(r'#include "(\w+)/', file.read_text()):
            assert LAYERS.index(layer) <= LAYERS.index(file.parent.name), file
