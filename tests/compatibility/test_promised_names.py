import re
from importlib import import_module

import arena
from tests.compatibility.surface import ROOT, promised_names

PROMISED = promised_names()


def test_every_promised_name_can_be_imported():
    assert PROMISED["arena"] | {"__version__"} == set(arena.__all__)
    for module, names in PROMISED.items():
        assert all(hasattr(import_module(module), name) for name in names), module


def test_docs_and_examples_import_only_promised_names():
    for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.py")):
        for module, names in re.findall(r"from (arena[\w.]*) import ([\w, ]+)", path.read_text()):
            assert set(names.replace(",", " ").split()) <= PROMISED.get(module, set()), path
