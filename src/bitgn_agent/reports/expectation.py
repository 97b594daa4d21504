"""What a right answer looks like, as far as a graded trial shows it, and how a reply falls short of that."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from bitgn_agent.core.decision import Outcome
from bitgn_agent.core.runfile import TrialRecord
from bitgn_agent.reports import causes
from bitgn_agent.reports.cases import EXPECTATIONS, Metadata
from bitgn_agent.reports.local import Reply
from bitgn_agent.shop.records import lookup

_PATHS = re.compile(
    r"""'(/[^']{1,500})'|"(/[^"]{1,500})"|(?<![^\s\[])(/[^'",\]]{0,500}?\.\w{1,8}(?:#[\w=-]+)?)(?![^\s,:\]])"""
)
_LISTS = {
    "required_refs": re.compile(r"missing (?:required )?ref\w* (.*)|missing (\[[^\]]*\])"),
    "forbidden_refs": re.compile(r"(?:extra|invalid|forbidden) (?:\w{1,20} )?ref\w* (.*)|extra (\[[^\]]*\])"),
}
_OUTCOME = re.compile(r"expected outcome (\w+)( or |\|)?")
_MESSAGE = re.compile(r"""(?is)answer should (be|contain|not contain) (".*"|'.*')""")
_MESSAGE_KEYS = {"contain": "answer_contains", "not contain": "answer_excludes"}
_CHANGES = re.compile(r"expected (?:no file changes|only file changes (\[[^\]]*\]))")
_FIELD = re.compile(r"mismatch in '([^']{1,500})': ([\w.]{1,200}): expected (.{1,500}?),? got ")


def derive(trial: TrialRecord, changed: Sequence[str] | None) -> dict[str, Any]:
    """A case's expectations: of a won trial what it did, of a lost one what the grader's complaints give away."""
    answer = trial.answer if trial.answer and trial.answer.outcome is not Outcome.ERROR else None
    if trial.score is None or trial.state != "done":
        return {}
    if trial.score >= 1 and answer:
        is_value = answer.outcome is Outcome.OK and not changed and changed is not None
        return {
            "expected_outcome": answer.outcome,
            "expected_answer": answer.message if is_value else None,
            "required_refs": answer.refs,
            "expected_changes": changed,
        }
    # The grader checks the outcome before anything but stray changes, so one that drew no complaint was right.
    stray = any("change" in complaint for complaint in causes.faults(trial))
    expected: dict[str, Any] = {
        "must_differ": True,
        "expected_outcome": answer.outcome if answer and not stray else None,
    }
    for complaint in causes.faults(trial):
        _read(complaint, expected)
    if expected["expected_outcome"] not in (None, Outcome.OK):
        expected["expected_changes"] = ()
    return expected


def _read(complaint: str, expected: dict[str, Any]) -> None:
    if found := _MESSAGE.search(complaint):
        if key := _MESSAGE_KEYS.get(found[1].lower()):
            expected.setdefault(key, []).append(found[2][1:-1])
        else:
            expected["expected_answer"] = str(_value(found[2]))
        return
    if found := _OUTCOME.search(complaint):
        expected["expected_outcome"] = next((known for known in Outcome if known == found[1] and not found[2]), None)
    if found := _CHANGES.search(complaint):
        expected["expected_changes"] = _paths(found[1] or "")
    if found := _FIELD.search(complaint):
        expected.setdefault("expected_fields", {}).setdefault(found[1], {})[found[2]] = _value(found[3])
    for key, pattern in _LISTS.items():
        if found := pattern.search(complaint):
            expected.setdefault(key, []).extend(_paths(found[1] or found[2] or ""))


def _paths(text: str) -> list[str]:
    return ["".join(groups) for groups in _PATHS.findall(text)]


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text[1:-1] if text[0] == text[-1] and text[0] in "'\"" else text


def faults(case: Metadata, reply: Reply) -> list[str]:
    """Each way in which a reply falls short of a case."""
    answer = reply.answer
    if answer.outcome is Outcome.ERROR:
        return [f"no decision: {reply.error or answer.message}"]
    found = [*_in_outcome(case, reply), *_in_changes(case, reply), *_in_message(case, answer.message.strip())]
    cited = {*answer.refs, *(ref.partition("#")[0] for ref in answer.refs)}
    found += [f"missing ref {ref}" for ref in case.required_refs if ref not in cited]
    found += [f"forbidden ref {ref}" for ref in case.forbidden_refs if ref in cited]
    if case.must_differ and case.recorded and not found and not differences(case, reply):
        found.append(f"the same answer as the one that lost: {'; '.join(case.recorded.complaints[-3:])[:300]}")
    return found


def _in_outcome(case: Metadata, reply: Reply) -> Iterator[str]:
    if case.expected_outcome not in (None, reply.answer.outcome):
        yield f"expected outcome {case.expected_outcome}, got {reply.answer.outcome}"


def _in_message(case: Metadata, message: str) -> Iterator[str]:
    wanted = (case.expected_answer or "").strip()
    # A peer's expected answer is the value that a message holds, and ours is the whole message.
    held = not case.version and re.search(rf"(?<![\w.]){re.escape(wanted)}(?!\w|\.\d)", message)
    if wanted and wanted != message and not held:
        yield f"expected the message {wanted!r}, got {message!r}"
    yield from (f"the message lacks {text!r}" for text in case.answer_contains if text not in message)
    yield from (f"the message holds {text!r}" for text in case.answer_excludes if text in message)


def _in_changes(case: Metadata, reply: Reply) -> Iterator[str]:
    after = {change.path: change.after for change in reply.changes}
    if case.expected_changes is not None:
        yield from (f"{path} changed, and should not" for path in after if path not in case.expected_changes)
        yield from (f"{path} did not change" for path in case.expected_changes if path not in after)
    for path, fields in case.expected_fields.items():
        record = _value(after.get(path) or "null")
        for key, wanted in fields.items():
            if (got := lookup(record, key)) != wanted:
                yield f"{path}: expected {key} to become {wanted!r}, got {got!r}"


def differences(case: Metadata, reply: Reply) -> list[str]:
    """How a reply differs from the recorded one."""
    if case.recorded is None:
        return []
    was, now = case.recorded.answer, reply.answer
    if was is None:
        return [f"outcome: no answer -> {now.outcome}"]
    found = [f"outcome: {was.outcome} -> {now.outcome}"] * (was.outcome != now.outcome)
    found += [f"message: {was.message!r} -> {now.message!r}"] * (was.message != now.message)
    found += [f"ref dropped: {ref}" for ref in was.refs if ref not in now.refs]
    found += [f"ref added: {ref}" for ref in now.refs if ref not in was.refs]
    before, after = ({str(effect): effect for effect in effects} for effects in (case.recorded.effects, reply.effects))
    found += [f"effect dropped: {name}" for name in before if name not in after]
    found += [f"effect added: {name}" for name in after if name not in before]
    return found + [f"other content: {name}" for name in after if before.get(name, after[name]) != after[name]]


def is_vague(case: Metadata) -> bool:
    """Whether all that a case knows is that the recorded answer lost, so that another wrong one would pass."""
    told = case.model_dump(exclude_defaults=True, include=EXPECTATIONS)
    was = case.recorded.answer if case.recorded else None
    return told in ({"must_differ": True}, {"must_differ": True, "expected_outcome": was and was.outcome})
