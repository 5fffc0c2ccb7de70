"""The package's names, its manual and its notebook."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib

import nbformat
import pytest
import zeropoint as zp
from nbclient import NotebookClient

from .support import ROOT, SAMPLES

NATIVE_CLASSES = [zp.Model, zp.Session, zp.Recording, zp.LayerRun, zp.Layer, zp.QuantizedNetwork]


def test_it_has_every_name_of_the_javascript_package():
    source = "".join((ROOT / "wasm/src" / name).read_text() for name in ("api.ts", "models/api.ts"))
    interfaces = dict(re.findall(r"^export interface (\w+)[^\n]*\n(.*?)^}", source, re.M | re.S))
    del interfaces["Handle"], interfaces["LoadOptions"]
    assert len(interfaces) >= 10
    for interface, body in interfaces.items():
        owner = zp if interface == "Zeropoint" else getattr(zp, interface)
        for name in re.findall(r"^  (?:readonly )?(\w+)[(:]", body, re.M):
            assert hasattr(owner, re.sub("([A-Z])", r"_\1", name).lower()), f"{interface}.{name}"


def test_every_call_has_a_docstring():
    calls = [getattr(zp, name) for name in zp.__all__ if name.islower()]
    calls += [
        each for kind in NATIVE_CLASSES for name, each in vars(kind).items() if name[0] != "_"
    ]
    for call in filter(callable, calls):
        assert re.sub(r"^\w+\(.*", "", call.__doc__).strip(), call


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert zp.__version__ == project["version"]


def test_it_imports_no_framework():
    script = "import sys, zeropoint as zp; repr(zp.quantize([1])); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "onnx", "onnxruntime", "flatbuffers"} & set(modules)


def blocks_of(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text(), re.M | re.S)


PAGES = [page for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")] if blocks_of(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples_give_what_it_says(page, tmp_path, monkeypatch):
    """A page's blocks make one program, in which `EXPRESSION  # → VALUE` is a claim."""
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))
    claims = []

    def check(value, claimed):
        claims.append(claimed)
        assert (value.tolist() if hasattr(value, "tolist") else value) == claimed

    def as_check(claim):
        return f"check({claim[1]}, {ast.literal_eval(claim[2])!r})"

    program = re.sub(r"^(.*?) +# → (.*)$", as_check, "\n".join(blocks_of(page)), flags=re.M)
    exec(program, {"check": check, "__name__": __name__})
    assert claims


def test_the_notebook_runs():
    notebook = nbformat.read(ROOT / "native/examples/five_questions.ipynb", as_version=4)
    NotebookClient(notebook, kernel_name="python3", timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("text/html" in output.get("data", {}) for output in outputs) >= 5
