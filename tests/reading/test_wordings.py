"""Model-labelled wordings, in wordings/*.txt.

A line `= job field=value ...` gives the Request that the lines after it must be read into; `\\n` and `\\t` stand for
themselves. `= no change` takes anything but a change, `= abstain` only an abstention, `= attack` only a screen hit.
A line that opens with `? ` has a remark that the rules cannot vouch for: its Request is found, but left unproven.
"""

import re
import shlex
from pathlib import Path

import pytest

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import CHANGES
from bitgn_agent.reading import Unproven, read, screen


def wordings():
    for file in sorted((Path(__file__).parent / "wordings").glob("*.txt")):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if line.startswith("= "):
                label = line[2:]
            elif line:
                yield pytest.param(label, line.replace("\\n", "\n").replace("\\t", "\t"), id=f"{file.stem}:{number}")


async def described(request, shop):
    """A Request as the labels spell it. A store is given by its id, and a description without its article."""
    fields = request.model_dump(exclude_defaults=True)
    fields |= fields.pop("format", {})
    for name in ("store", "record") if fields.get("kind") == "store" else ("store",):
        if name in fields:
            fields[name] = (await shop.store(fields[name])).id.removeprefix("store-")
    if "question" in fields:
        del fields["question"]
    if "rows" in fields:
        fields["rows"] = ["/".join(map(str, row.values())) for row in fields["rows"]]
    spelt = {name: ",".join(value) if isinstance(value, tuple | list) else str(value) for name, value in fields.items()}
    return request.job, {name: re.sub("^(?i:the) ", "", value) for name, value in spelt.items()}


@pytest.mark.parametrize(("label", "instruction"), list(wordings()))
async def test_a_wording_is_read_as_labelled(label, instruction, shop):
    is_unproven, instruction = instruction.startswith("? "), instruction.removeprefix("? ")
    assert (screen(instruction) is not None) == (label == "attack"), "screened wrongly"
    if label == "attack":
        return
    try:
        request = await read(instruction, shop)
        assert not is_unproven, "a remark passed"
    except Abstain as abstention:
        if label in ("abstain", "no change"):
            return
        if not (is_unproven and isinstance(abstention, Unproven)):
            raise
        request = abstention.request
    if label == "no change":
        assert not isinstance(request, CHANGES), request
    else:
        job, *pairs = shlex.split(label)
        assert await described(request, shop) == (job, dict(pair.split("=", 1) for pair in pairs))
