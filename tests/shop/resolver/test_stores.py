import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.shop.records import Named, Store
from bitgn_agent.shop.resolver import Many, NoMatch, One, Unsure, resolve_name, resolve_store
from bitgn_agent.shop.resolver.resolution import ids_of

STORES = [
    Store("muc-1", "HomeFix Munich Schwabing", city="Munich", address="Leopoldstrasse 12"),
    Store("muc-2", "HomeFix Munich Ost", city="Munich", address="Rosenheimer Strasse 9"),
    Store("muc-3", "HomeFix Munich Fuerstenried", city="Munich"),
    Store("ham-1", "HomeFix Hamburg Mitte", city="Hamburg"),
    Store("ham-2", "HomeFix Hamburg Sankt Pauli", city="Hamburg"),
    Store("ulm-1", "HomeFix Ulm Weststadt", city="Ulm"),
    Store("bon-1", "HomeFix Bonn Center", city="Bonn"),
]
NOTES = """Schwabing serves the university quarter; people who say north Munich mean Schwabing, not Fuerstenried.
Sankt Pauli is our harbour branch. Ulm is by the station."""


@pytest.mark.parametrize(
    ("mention", "id"),
    [
        ("HomeFix at Schwabing", "muc-1"),
        ("schwabing home fix place", "muc-1"),
        ("HomeFix near Ost Munich", "muc-2"),
        ("muc east hardware store", "muc-2"),
        ("München Fürstenried", "muc-3"),
        ("furstenried", "muc-3"),
        ("the schwabnig branch", "muc-1"),
        ("Hamburg central HomeFix", "ham-1"),
        ("HomeFix Center", "bon-1"),
        ("store HAM-2.", "ham-2"),
        ("the shop on Rosenheimer Straße", "muc-2"),
        ("central Ulm branch", "ulm-1"),
        ("the north-side Munich shop", "muc-1"),
        ("the Hamburg docks store", "ham-2"),
        ("the HomeFix near Ulm station", "ulm-1"),
    ],
)
def test_a_store_is_known_by_its_nicknames(mention, id):
    assert resolve_store(mention, STORES, NOTES) == One(id)


def test_a_city_is_all_its_stores():
    assert resolve_store("the Hamburg branch", STORES) == Many(("ham-1", "ham-2"))


@pytest.mark.parametrize(
    "mention", ["north Munich", "Hamburg Schwabing", "Ulm airport", "not Schwabing", "not muc-1", "HomeFix", "x" * 2000]
)
def test_a_store_is_never_guessed(mention):
    assert isinstance(resolve_store(mention, STORES), Unsure)


def test_an_unknown_town_has_no_store():
    assert resolve_store("HomeFix Lisbon", STORES) == NoMatch()


@given(st.text(), st.text())
def test_any_mention_and_notes_get_an_answer_among_the_stores(mention, notes):
    assert set(ids_of(resolve_store(mention, STORES, notes))) <= {store.id for store in STORES}


NAMES = [
    Named(id, name, "")
    for id, name in {
        "e1": "Jörg Lindqvist",
        "e2": "Andrea Berg",
        "e3": "Christina Berg",
        "k1": "Hinge and Latch",
        "k2": "Door Hinge and Latch",
        "k3": "Snow Shovel",
    }.items()
]


@pytest.mark.parametrize(
    ("mention", "answer"),
    [
        ("joerg lindqvist", One("e1")),
        ("Lindqvist, Jorg", One("e1")),
        ("Mr Lindqvist", One("e1")),
        ("Jörg Lindqivst", One("e1")),
        ("E2", One("e2")),
        ("Berg", Many(("e2", "e3"))),
        ("Andreas Berg", Unsure(("e2",))),
        ("Christian Berg", Unsure(("e3",))),
        ("Olga Berg", NoMatch()),
        ("Hinge and Latch", One("k1")),
        ("hinges & latches", One("k1")),
        ("snow shovels", One("k3")),
        ("", NoMatch()),
    ],
)
def test_people_and_kinds_are_known_by_name(mention, answer):
    assert resolve_name(mention, NAMES) == answer
