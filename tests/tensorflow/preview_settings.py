"""The settings that `Rules` takes, as NPU Workbench writes them, for tests that call the scripts directly."""

import json
from pathlib import Path

FACTS = Path(__file__).resolve().parents[2] / "resources/facts"


def emulation_settings(*modes, chip="a2"):
    facts = json.loads((FACTS / "emulation.json").read_text())
    return {
        "chip": next(one for one in facts["chips"] if one["id"] == chip),
        "modes": [next(one for one in facts["modes"] if one["name"] == mode) for mode in modes],
        "operators": facts["operators"],
        "cann": json.loads((FACTS / "cann_operators.json").read_text()),
    }
