"""Where things are in one workspace, from its AGENTS.MD and its list of files."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from bitgn_agent.core.request import Kind

# In the order in which they settle a clause or a folder name that holds two of them.
_KIND_WORDS: dict[Kind, re.Pattern[str]] = {
    "return": re.compile(r"\breturns?\b|\brmas?\b", re.I),
    "payment": re.compile(r"\bpayments?\b", re.I),
    "basket": re.compile(r"\b(baskets?|carts?)\b", re.I),
    "staff": re.compile(r"\b(employees?|staff)\b", re.I),
    "product": re.compile(r"\b(products?|prod|catalog(ue)?)\b", re.I),
    "store": re.compile(r"\b(stores?|branch(es)?|locations?)\b", re.I),
    "customer": re.compile(r"\bcustomers?\b", re.I),
}
_FOLDER = re.compile(r"`([^`\n]*/[^`\n]*)`|(?<![\w/])(/?[\w-]+(?:/[\w-]+)+|/[\w-]+)")
_TOKEN = r"`([^`]+)`|(<\w+>)|\"([^\"]+)\""


@lru_cache(maxsize=256)
def _named_roots(agents_md: str) -> tuple[tuple[Kind, str], ...]:
    found: list[tuple[Kind, str]] = []
    for clause in (c for c in re.split(r"[.,;]\s|\n\s{0,8}[-*\n]|\sand\s", agents_md) if "/" in c):
        folders = ["/" + (quoted or bare).strip("/") for quoted, bare in _FOLDER.findall(clause)]
        words = _FOLDER.sub(" ", clause)
        kind = next((kind for kind, word in _KIND_WORDS.items() if word.search(words)), None)
        if kind and len(folders) == 1:
            found.append((kind, folders[0]))
    return tuple(found)


@lru_cache(maxsize=256)
def _yes_no(agents_md: str) -> tuple[tuple[str, str] | None, bool]:
    for passage in re.split(r"\n\s{0,8}[-*\n]", agents_md):
        if rule := re.search(r"yes(?:/|[ -]or[ -]|-)no\b(.*)", passage, re.I | re.S):
            tokens = ["".join(groups) for groups in re.findall(_TOKEN, rule[1])]
            if len(tokens) >= 2:
                return (tokens[0], tokens[1]), not re.search(r"\b(include|contain)", rule[1], re.I)
    return None, False


class Layout:
    """Finds paths and never builds them: one root can hide several layouts."""

    def __init__(self, agents_md: str, files: Iterable[str]) -> None:
        self.agents_md = agents_md
        self.files = tuple(files)
        self.tools = tuple(p for p in self.files if p.startswith("/bin/") and "." not in posixpath.basename(p))
        self.documents = tuple(p for p in self.files if not p.endswith(".json") and _is_document(p))
        self.yes_no, self.yes_no_alone = _yes_no(agents_md)
        self._spelling = {path.lower(): path for path in self.files}
        records = [path for path in self.files if path.endswith(".json")]
        self.roots = _roots(agents_md, records)
        self._ids: dict[Kind, list[str]] = {kind: [] for kind in _KIND_WORDS}
        self._located: dict[str, tuple[Kind, str]] = {}
        self._prefixes = sorted(((root + "/", kind) for kind, root in self.roots.items()), reverse=True)
        for path in records:
            if kind := self.kind_of(path):
                self._ids[kind].append(id := stem(path))
                self._located[id.lower()] = kind, path

    def locate(self, id: str) -> tuple[Kind, str] | None:
        """The kind and path of a record id or SKU, ignoring case."""
        return self._located.get(id.lower())

    def ids(self, kind: Kind) -> list[str]:
        """Every id of a kind."""
        return self._ids[kind]

    def kind_of(self, path: str) -> Kind | None:
        """The kind of record that a path holds, if it lies under a root."""
        if not path.endswith(".json"):
            return None
        for prefix, kind in self._prefixes:
            if path.startswith(prefix):
                return kind
        return None

    def spelt(self, path: str) -> str | None:
        """An existing file's path as the workspace spells it."""
        path = clean(path)
        known = self._spelling.get(path.lower())
        return path if known not in (None, path) and path in self.files else known

    def under(self, folder: str) -> list[str]:
        """The files below a folder. Case is ignored only when nothing matches exactly."""
        prefix = clean(folder).rstrip("/") + "/"
        exact = [path for path in self.files if path.startswith(prefix)]
        return exact or [path for path in self.files if path.lower().startswith(prefix.lower())]

    def named_in(self, text: str) -> list[tuple[Kind, str]]:
        """The kind and path of each record whose id stands in a text."""
        found = map(self.locate, re.findall(r"\w+(?:-\w+)*", text) + re.findall(r"\w+(?:[-.:]\w+)*", text))
        return list(dict.fromkeys(filter(None, found)))


def clean(path: str) -> str:
    """An absolute path without `.`, `..` or doubled slashes."""
    return posixpath.normpath("/" + path.strip().lstrip("/"))


def stem(path: str) -> str:
    """A record's id: its file's name without the ending."""
    return path.rpartition("/")[2].rpartition(".")[0]


def _is_document(path: str) -> bool:
    """Rules live in /docs, in /bin and in files named AGENTS or README. Uploads are never rules."""
    name = path.rpartition("/")[2].lower()
    if path.startswith(("/docs/", "/bin/")):
        return name.endswith((".md", ".markdown", ".txt"))
    return name in ("agents.md", "readme.md") and not path.startswith(("/uploads/", "/storage/", "/tmp/"))


def _roots(agents_md: str, records: list[str]) -> dict[Kind, str]:
    """The roots that AGENTS.MD names, then folders of /proc that are named after the other kinds."""
    roots: dict[Kind, str] = {}
    for kind, folder in _named_roots(agents_md):
        if kind not in roots and any(path.startswith(folder + "/") for path in records):
            roots[kind] = folder
    named = tuple(f"{root}/" for root in roots.values())
    others = (path for path in records if path.startswith("/proc/") and not path.startswith(named))
    for name in dict.fromkeys(path.split("/")[2] for path in others):
        guess = next((kind for kind, word in _KIND_WORDS.items() if word.search(name.replace("_", " "))), None)
        if guess and guess not in roots and f"/proc/{name}" not in roots.values():
            roots[guess] = f"/proc/{name}"
    return roots
