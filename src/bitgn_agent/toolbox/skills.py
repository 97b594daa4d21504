"""The prompt, and the skills that a model reads when it needs them. Both are Markdown files."""

import codecs
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bitgn_agent.models.settings import ModelSettings, SetupError

MAX_SKILL_BYTES = 64_000
MAX_SKILLS = 200

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Skill:
    """Advice on one kind of job."""

    name: str
    description: str
    text: str


@cache
def prompt(name: str) -> str:
    """One of the packaged prompts."""
    return (_HERE / "prompts" / f"{name}.md").read_text(encoding="utf-8")


@cache
def load_skills(folder: Path | None = None) -> dict[str, Skill]:
    """The packaged skills, then the user's `NAME.md` and `NAME/SKILL.md`, which win by name. Raises SetupError."""
    paths = sorted((_HERE / "skills").glob("*.md"))
    if folder:
        paths += sorted(path for pattern in ("*", "*/*") for path in folder.glob(pattern) if _is_skill(path, folder))
    if len(paths) > MAX_SKILLS:
        raise SetupError(f"{folder} holds more than {MAX_SKILLS} skills.")
    return {skill.name: skill for skill in map(_read, paths)}


def system_prompt(settings: ModelSettings) -> str:
    """The same bytes for every trial, so that a provider can cache them."""
    index = [f"- {skill.name}: {skill.description}" for skill in load_skills(settings.skills).values()]
    parts = [
        prompt("agent"),
        prompt("jobs") if settings.workflows else "",
        "\n".join(["## Skills", "Before you work a job out yourself, read its skill with the `skill` tool.", *index]),
        f"## From the operator\n{settings.hint}" if settings.hint else "",
    ]
    return "\n\n".join(part.strip() for part in parts if part)


def parse_skill(name: str, text: str) -> Skill:
    """Without a `description` in front matter, the first line describes the skill."""
    lines = text.strip().splitlines()
    ends = [number for number, line in enumerate(lines) if line.strip() == "---"]
    head, body = (lines[1 : ends[1]], lines[ends[1] + 1 :]) if len(ends) > 1 and ends[0] == 0 else ([], lines)
    found = re.search(r"(?im)^[ \t]{0,8}description[ \t]{0,8}:(.*(?:\n[ \t]{1,8}[^\s:][^\n:]*$)*)", "\n".join(head))
    description = found[1] if found else next((line for line in body if line.strip()), "")
    description = " ".join(description.split()).lstrip("#>|- ").strip("\"'")
    return Skill(name, description[:300], "\n".join(line.rstrip() for line in body).strip())


def _is_skill(path: Path, folder: Path) -> bool:
    name = path.name.lower()
    wanted = name.endswith(".md") and name != "readme.md" if path.parent == folder else name == "skill.md"
    return wanted and not name.startswith(".") and path.is_file()


def _read(path: Path) -> Skill:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_SKILL_BYTES + 1)
    except OSError as error:
        raise SetupError(f"The skill {path} cannot be read: {error.strerror}.") from None
    if len(raw) > MAX_SKILL_BYTES:
        raise SetupError(f"The skill {path} is over {MAX_SKILL_BYTES} bytes.")
    name = path.parent.name if path.name.lower() == "skill.md" else path.stem
    skill = parse_skill(name.lower(), _decode(raw, path))
    if not skill.text:
        raise SetupError(f"The skill {path} is empty.")
    return skill


def _decode(raw: bytes, path: Path) -> str:
    try:
        text = raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise SetupError(f"{path} is not UTF-8 text; save it as UTF-8.")
    return text
