"""Runs the PyTorch that the built page offers, for seeded examples, against the page's numbers.

python -m tests.frameworks.page_snippets [--seed N] [--count N]
"""

import argparse
import contextlib
import io
import json
import random
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

Fields = dict[str, object]

_DRIVER = Path(__file__).with_suffix(".js")
_OWN_ENGINES = ["pytorch", "fbgemm", "x86", "qnnpack", "onednn"]
_LAYER_RULES = [
    *_OWN_ENGINES,
    *("x86-vnni", "fbgemm-2.14", "onednn-2.14", "x86-vnni-2.14", "onnxruntime"),
    *("tflite", "tflite-single", "tflite-float32-product", "tflite-float64", "tflite-ruy"),
    "tflite-xnnpack",
]
_VALUE_RULES = ["pytorch"] * 5 + ["qnnpack", "pytorch-decomposed", "onnxruntime", "tflite"]
_DTYPES = ["uint8", "int8"] * 5 + ["uint4", "int4", "uint2", "int2", "uint16", "int16", "int32"]


class Examples(random.Random):
    """Links to small examples. Round numbers are common, since they land on ties."""

    def sometimes(self, chance: float, **fields: object) -> Fields:
        return fields if self.random() < chance else {}

    def reals(self, *shape: int) -> Any:
        digits = self.choice([1, 2, 6])
        values = [round(self.uniform(-3, 4), digits) for _ in range(int(np.prod(shape)))]
        return np.reshape(values, shape).tolist()

    def codes(self, dtype: str, *shape: int) -> Any:
        low, high = (0, 255) if dtype == "uint8" else (-128, 127)
        low, high = self.choice([(low, high), (max(low, -6), 6)])
        values = [self.randint(low, high) for _ in range(int(np.prod(shape)))]
        return np.reshape(values, shape).tolist()

    def scale(self) -> float:
        return self.choice([0.3, 0.1, 0.5, 0.02, 0.04, self.uniform(0.001, 1)])

    def formula(self) -> Fields:
        scale, like = self.scale(), self.choice(_VALUE_RULES)
        near_tie = np.float32((self.randint(-9, 40) + 0.5) * scale)
        return {
            "x": self.choice([near_tie] * 8 + ["nan", "inf", -1e30, 2**32]),
            "scale": scale,
            "zero_point": self.randint(0, 1),
            "dtype": self.choice(_DTYPES),
            "like": like,
            **self.sometimes(0.1, quant_min=0, quant_max=3),
            **self.sometimes(0.1 * (like == "pytorch"), float_zero_point=1, zero_point=0.3),
        }

    def tensor(self) -> Fields:
        shape = self.choice([(9,), (3, 5), (4, 7), (2, 3, 4)])
        axis = self.randrange(-len(shape), len(shape))
        fields: Fields = {
            "data": self.reals(*shape),
            "dtype": self.choice(_DTYPES),
            "like": self.choice(_VALUE_RULES),
            **self.sometimes(0.3, edits=[[1, 1], [4, 0]]),
        }
        if self.random() < 0.1:
            dynamic = {"method": "dynamic", "dtype": self.choice(["uint8", "int8"])}
            return fields | dynamic | self.sometimes(0.5, reduce_range=1)
        if self.random() < 0.3:
            scales = [self.scale() for _ in range(shape[axis])]
            per_channel = self.sometimes(0.5, axis=axis, scale=scales)
            return fields | {"scale": self.scale(), "zero_point": 1} | per_channel
        return {
            **fields,
            **self.sometimes(0.5, axis=axis, **self.sometimes(0.3, block_size=self.randint(2, 5))),
            **self.sometimes(0.3, symmetric=1),
            **self.sometimes(0.2, reduce_range=1),
            **self.sometimes(0.05, float_zero_point=1),
            **self.sometimes(0.2, method="percentile", percentile=90),
            **self.sometimes(0.1, method="histogram"),
            **self.sometimes(0.2, method="moving-average", averaging_constant=0.3, batches=1),
        }

    def matmul(self) -> Fields:
        op = self.choice(["matmul", "matmul", "matmul", "conv2d", "conv2d", "dynamic"])
        like = self.choice(self.choice([_OWN_ENGINES, _LAYER_RULES, _LAYER_RULES]))
        a_dtype = "int8" if like.startswith("tflite") else "uint8"
        outputs, depth = self.choice([2, 4]), self.randint(1, 9)
        a_shape: tuple[int, ...] = (self.randint(1, 6), depth)
        b_shape: tuple[int, ...] = (depth, outputs)
        fields: Fields = {"op": op, "like": like, "a_dtype": a_dtype}
        if op == "conv2d":
            # The page writes out at most twelve rows of the output.
            groups = self.randint(1, 2)
            a_shape, b_shape = (1, 2, 3, 5), (outputs, 2 // groups, 3, 2)
            fields |= {"groups": groups, "padding": self.choice([0, 1, [1, 0, 0, 2]])}
            fields |= self.sometimes(0.3, stride=[1, 2]) | self.sometimes(0.3, dilation=[1, 2])

        if self.random() < 0.4:
            a = self.reals(*a_shape) if op == "dynamic" else self.codes(a_dtype, *a_shape)
            fields |= {"inputs": "codes", "a": a, "b": self.codes("int8", *b_shape)}
            fields |= {"a_zero_point": self.randint(0, 5)}
            output_scale = self.choice([0.4, 1, 2, 4, 8, 300])
            fields |= self.sometimes(0.7, output_scale=output_scale, output_zero_point=100)
        else:
            fields |= {"a": self.reals(*a_shape), "b": self.reals(*b_shape)}
            fields |= self.sometimes(0.5, per_column=1) | self.sometimes(0.4, reduce_range=1)
        saturates = not like.startswith(("tflite", "qnnpack", "x86-vnni"))
        return {
            **fields,
            **self.sometimes(0.5, bias=self.reals(outputs)),
            **self.sometimes(0.2, relu=1),
            **self.sometimes(0.15, unfused=1),
            **self.sometimes(0.3 * saturates, saturate_pairs=1),
        }

    def links(self, count: int) -> list[str]:
        views = [(self.formula, count // 6), (self.tensor, count // 3), (self.matmul, count // 2)]
        return [
            f"#/{draw.__name__}?"
            + "&".join(f"{name}={value}".replace(" ", "") for name, value in draw().items())
            for draw, share in views
            for _ in range(share)
        ]


def _fault_of(offer: dict[str, Any]) -> str | None:
    output = io.StringIO()
    try:
        with contextlib.redirect_stdout(output):
            exec(offer["code"], {})
    except Exception as error:  # any failure of the snippet is a finding
        return f"it raised {error!r}"
    printed = [line.split() for line in output.getvalue().splitlines()]
    if printed != offer["promised"]:
        return f"it printed {printed}"
    first = np.array(printed[0], dtype=np.float64).astype(np.float32).tolist()
    if not offer["shown"] or first != offer["shown"][: len(first)]:
        return f"the page shows {offer['shown']}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the page's PyTorch snippets.")
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--count", type=int, default=600, help="how many examples to draw")
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    links = json.dumps(Examples(args.seed).links(args.count))
    driven = subprocess.run(
        ["node", _DRIVER], input=links, stdout=subprocess.PIPE, text=True, check=True
    )
    tally: Counter[str] = Counter()
    for offer in json.loads(driven.stdout):
        if offer["problems"]:
            tally["refused by the rule"] += 1
        elif "refusal" in offer:
            explained = offer["refusal"].startswith("There is no PyTorch")
            tally["without PyTorch" if explained else "wrong"] += 1
            if not explained:
                print(f"{offer['link']}\n{offer['refusal']}\n")
        elif fault := _fault_of(offer):
            tally["wrong"] += 1
            print(f"{offer['link']}\n{offer['code']}But {fault}\n")
        else:
            native = "torch.quantize" in offer["code"] or "torch.ops" in offer["code"]
            tally["on PyTorch's operators" if native else "written out"] += 1

    counts = ", ".join(f"{count} {outcome}" for outcome, count in tally.most_common())
    print(f"The page's PyTorch snippets, seed {args.seed}: {counts}")
    if tally["wrong"] or not (tally["on PyTorch's operators"] and tally["written out"]):
        sys.exit(1)


if __name__ == "__main__":
    main()
