from html.parser import HTMLParser

import numpy as np
import onnx
import pytest
import zeropoint as zp

from .support import MODELS, SEVEN

HOSTILE = "<img src=x onerror=alert(1)>&amp;$x$\x1b[2J"


class Page(HTMLParser):
    def __init__(self, value):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(value._repr_html_())

    def handle_starttag(self, tag, _attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_each_result_shows_its_findings(convnet, digits):
    recording = digits.session(like="tflite").record(SEVEN)
    other = digits.session(like="litert").record(SEVEN)
    for value, words in [
        (zp.quantize([4, 6], scale=0.5, zero_point=1), ["[ 9 13]", "[4. 6.]", "scale 0.5"]),
        (zp.calibrate([0, 1], reduce_range=True), ["calibrated for 0 to 127"]),
        (zp.explain_quantize(4, scale=0.5, zero_point=1), ["8 + 1 = 9"]),
        (zp.diagnose_quantize([2.25], [7], scale=0.3), ['like="onnxruntime"']),
        (zp.diagnose_quantize([2.25], [100], scale=0.3), ["Closest"]),
        (convnet, ["conv1", "weight's scale", "output's scale"]),
        (convnet.audit(), ["reduce_range", "likely", "conv1"]),
        (convnet.run("conv1", convnet.example_input("conv1")), ["codes"]),
        (recording, ["tflite", "probabilities"]),
        (recording.explain("2_conv_2d", 0), ["running sum"]),
        (recording.compare(other.dump()), ["1_conv_2d", 'like="litert"']),
    ]:
        for each in words:
            assert each in repr(value)
            assert each in Page(value).text


def test_a_large_result_is_shortened():
    q = zp.quantize(np.ones((1024, 1024)), axis=0)
    assert "1021 more" in repr(q)
    trace = zp.explain_matmul(zp.quantize(np.ones((1, 1024))), zp.quantize(np.ones((1024, 1))), 0)
    for shown in (repr(q), q._repr_html_(), repr(trace), trace._repr_html_()):
        assert len(shown) < 8000


@pytest.mark.parametrize("show", [lambda model: model, lambda model: model.audit()])
def test_names_stay_text(show):
    proto = onnx.load(MODELS / "onnx_qoperator.onnx")
    for node in proto.graph.node:
        node.name = HOSTILE + node.name
    shown = show(zp.open_model(proto))
    page = Page(shown)
    assert page.tags <= {"div", "p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert "<img src=x onerror=alert(1)>&amp;$x$" in page.text
    assert "\x1b" not in repr(shown) + page.text
