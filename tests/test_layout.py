import ast
from importlib.util import resolve_name

ORDER = "text ml pipeline users koti corpus cohorts runs training report cli".split()


def test_imports_point_one_way(root):
    library = root / "spacy_phq9"
    assert {path.parent.name for path in library.glob("*/__init__.py")} == set(ORDER)
    for path in library.glob("*/**/*.py"):
        package = path.relative_to(root).parent.parts
        later = ORDER[ORDER.index(package[1]) + 1 :]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level and node.module:
                name = resolve_name("." * node.level + node.module, ".".join(package))
                assert name.split(".")[1] not in later, f"{path.name} imports {name}"
