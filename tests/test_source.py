"""What holds for every source file."""

import ast
import re
from pathlib import Path

import gridsift

SOURCE = Path(gridsift.__file__).parent
FILES = {
    path.relative_to(SOURCE).as_posix(): list(ast.walk(ast.parse(path.read_bytes())))
    for path in SOURCE.rglob("*.py")
}


def is_private(dotted):
    return any(part.startswith("_") and not part.endswith("__") for part in dotted.split("."))


def test_no_private_name_is_imported():
    imported = [
        (file, f"{getattr(node, 'module', None) or ''}.{alias.name}")
        for file, nodes in FILES.items()
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    assert len(imported) > 100
    assert [(file, name) for file, name in imported if is_private(name)] == []


def test_numbas_private_option_is_named_in_one_place():
    keywords = ((f, n.arg) for f, nodes in FILES.items() for n in nodes if type(n) is ast.keyword)
    assert {file for file, name in keywords if name == "_nrt"} == {"core/compiled.py"}


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5 matches ``(?:ab)*+`` wrongly. ``(?>(?:ab)*)`` means the same."""
    sources = {file: (SOURCE / file).read_text("utf-8") for file in FILES}
    assert [file for file, text in sources.items() if re.search(r"[)}][*+?]\+", text)] == []
