"""A shop under construction: drawn from a seed, then arranged by one task's generator."""

import json
import string
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random
from typing import Any, ClassVar

from bitgn_agent.arena.bundle import pages, table
from bitgn_agent.arena.sql import Database


def stamp(moment: datetime) -> str:
    """A time as the records spell it."""
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def euros(cents: int) -> str:
    """An amount with two decimals and no currency."""
    return f"{cents // 100}.{cents % 100:02}"


class Record(dict[str, Any]):
    """A record's fields, and the id and path by which it is known."""

    def __init__(self, name: str, folder: str, fields: Mapping[str, Any]) -> None:
        super().__init__(fields)
        self.id, self.path = name, f"{folder.format_map(fields)}/{name}.json"


class World:
    """The usual shop: pretty-printed records, stock inside each store's record, and no working SQL."""

    name: ClassVar[str] = "shop"
    indent: ClassVar[int | None] = 2

    def __init__(self, rng: Random) -> None:
        facts, looks = table("company"), table("looks")[self.name]
        self.rng, self.company = rng, str(facts["name"])
        self.now = datetime(2026, 1, 1, 9, tzinfo=UTC) + timedelta(rng.randrange(365), rng.randrange(30_000))
        self.yes, self.no = rng.choice(looks["tokens"])
        self.shapes: dict[str, str] = rng.choice(looks["ids"])
        self.folders: dict[str, str] = {kind: rng.choice(some) for kind, some in looks["folders"].items()}
        self.figures: dict[str, Any] = {name: rng.choice(some) for name, some in looks["figures"].items()}
        self.records: dict[str, list[Record]] = {kind: [] for kind in self.folders}
        self.files: dict[str, str] = dict.fromkeys(looks["tools"], "")
        self.edits: list[tuple[str, str, str]] = []
        self.slots: dict[str, str] = {}
        self.user, self.roles = "anonymous", ["GUEST"]
        self._numbers = rng.sample(range(1000, 10_000), 300)
        self._people = rng.sample(range(len(facts["first_names"]) * len(facts["last_names"])), 120)
        self.products = self.catalogue()
        self._shelf = [product for product in self.products if product.get("fulfillment_type") != 2]
        closed = rng.sample(facts["branches"], 2)
        self.stores = [self.add_store(branch, branch not in closed) for branch in facts["branches"]]
        self.stock = {store.id: self._fill_shelves() for store in self.stores}
        self.staff = [self._hire(store, job) for store in self.stores for job in self._jobs(facts["jobs"])]
        self.figures |= self._history(facts)
        self._trade()
        rng.shuffle(self._shelf)

    # What differs between the shops.

    def catalogue(self) -> Sequence[Record]:
        """Every product."""
        return _catalogue(self.folders["product"])[0]

    def add_store(self, branch: Mapping[str, Any], is_open: bool) -> Record:
        """Open one of the company's branches."""
        fields = {key: branch[key] for key in ("address_line_1", "postal_code", "city")}
        fields |= {"country_code": "IE", "is_open": is_open, "lat": branch["lat"], "lon": branch["lon"]}
        return self.add("store", {"name": self.store_name(branch)} | fields, self.store_id(branch))

    def customer(self) -> str:
        """A new customer's id."""
        return self.new_id("customer")

    def spell_role(self, role: str) -> str:
        """An employee's role as `/bin/id` prints it."""
        return "Role" + role.title().replace("_", "")

    def link(self, basket_id: str, kind: str) -> dict[str, Any]:
        """The fields by which a payment or return points back to its purchase."""
        order = {"order_id": "order-" + "".join(filter(str.isdigit, basket_id))}
        return order | {"basket_id": basket_id} if kind == "payment" else order

    def product_files(self) -> Mapping[str, str]:
        """The catalogue as files."""
        return _catalogue(self.folders["product"])[1]

    def publish_stock(self) -> Database | None:
        """Put the stock where this shop keeps it."""
        for store in self.stores:
            store["inventory"] = list(self.stock[store.id].values())
        return None

    # What a generator arranges.

    def say(self, **slots: object) -> None:
        """Give values to the wording's placeholders."""
        self.slots |= {name: str(value) for name, value in slots.items()}

    def root(self, *kinds: str) -> list[str]:
        """The folder that holds all the records of each kind."""
        return [self.folders[kind].split("/{")[0] for kind in kinds]

    def code(self, length: int = 8, alphabet: str = string.ascii_letters + string.digits) -> str:
        """A random suffix for a file or a fingerprint."""
        return "".join(self.rng.choices(alphabet, k=length))

    def new_id(self, kind: str) -> str:
        """An unused id. Its number says nothing of the record's age."""
        return self.shapes[kind].format(self._numbers.pop())

    def person(self) -> str:
        """An unused name."""
        facts = table("company")
        last, first = divmod(self._people.pop(), len(facts["first_names"]))
        return f"{facts['first_names'][first]} {facts['last_names'][last]}"

    def store_name(self, branch: Mapping[str, Any]) -> str:
        """A branch's full name."""
        return f"{self.company} {branch['city']} {branch['district']}"

    def store_id(self, branch: Mapping[str, Any]) -> str:
        """A branch's id."""
        return self.shapes["store"].format(branch["city"].lower(), branch["district"].lower())

    def nickname(self, store: Record) -> str:
        """What a caller might call a store."""
        _, city, district = store["name"].split()
        shape: str = self.rng.choice(table("company")["nicknames"])
        name = shape.format(company=self.company, city=city, district=district)
        return name.lower() if self.rng.random() < 0.3 else name

    def add(self, kind: str, fields: Mapping[str, Any], name: str = "") -> Record:
        """File a new record."""
        name = name or self.new_id(kind)
        self.records[kind].append(Record(name, self.folders[kind], {"id": name, **fields}))
        return self.records[kind][-1]

    def open_store(self, but: Record | None = None) -> Record:
        """Any store that is open."""
        return self.rng.choice([s for s in self.stores if s.get("is_open", s.get("isOpen")) and s is not but])

    def employee(self, role: str = "employee", store: Record | None = None, lacking: str = "") -> Record:
        """Any employee who has one role and lacks another."""
        team = [e for e in self.staff if store is None or e["store_id"] == store.id]
        return self.rng.choice([e for e in team if role in e["roles"] and lacking not in e["roles"]])

    def as_customer(self) -> str:
        """Sign in a new customer. Until someone signs in, the caller is a guest."""
        self.user, self.roles = self.customer(), ["customer"]
        return self.user

    def as_employee(self, role: str = "employee", store: Record | None = None, lacking: str = "") -> Record:
        """Sign in an employee."""
        caller = self.employee(role, store, lacking)
        self.user, self.roles = caller.id, [self.spell_role(name) for name in caller["roles"]]
        return caller

    def as_anyone(self) -> None:
        """Sign in a customer or an employee, for a question that anyone may ask."""
        if self.rng.random() < 0.5:
            self.as_customer()
        else:
            self.as_employee()

    def take(self, count: int) -> list[Record]:
        """Physical products that this task has not used yet, so that setting their stock upsets nothing."""
        return [self._shelf.pop() for _ in range(count)]

    def shelve(self, store_id: str, sku: str, today: int, reserved: int | None = None, due: Iterable[int] = ()) -> None:
        """Set a SKU's same-day units. `due` is the quantity that arrives on each day from tomorrow."""
        reserved = self.rng.randrange(4) if reserved is None else reserved
        row: dict[str, Any] = {"sku": sku, "on_hand": today + reserved, "reserved": reserved}
        if incoming := [{"quantity": units, "arrival_in_days": day} for day, units in enumerate(due, 1) if units]:
            row["incoming"] = incoming
        self.stock[store_id][sku] = row

    def starve(self, store_id: str, sku: str, wanted: int) -> None:
        """Leave too few of a SKU: no row at all, or a row that only reservations or incoming stock make look enough."""
        self.shelve(store_id, sku, wanted - 1, reserved=self.rng.randrange(3), due=[0, wanted])
        if self.rng.random() < 0.3:
            del self.stock[store_id][sku]

    def ago(self, hours: float) -> str:
        """A time before the shop's clock."""
        return stamp(self.now - timedelta(hours=hours))

    def basket(self, owner: str, store: Record | None = None, status: str = "active", hours: float = 30) -> Record:
        """A basket of one to three lines, all in stock."""
        store = store or self.open_store()
        wanted = {product.id: self.rng.randint(1, 3) for product in self.take(self.rng.randint(1, 3))}
        for sku, quantity in wanted.items():
            self.shelve(store.id, sku, quantity + self.rng.choice([0, 0, 1, 5]))
        lines = [{"sku": sku, "quantity": quantity} for sku, quantity in wanted.items()]
        fields = {"customer_id": owner, "store_id": store.id, "status": status, "created_at": self.ago(hours)}
        return self.add("basket", fields | {"lines": lines})

    def product(self, sku: str) -> Record:
        """The product with this SKU."""
        return next(product for product in self.products if product.id == sku)

    def payment(self, basket: Record, status: str = "paid") -> Record:
        """The payment for a basket."""
        lines = [line | {"unit_price_cents": self.product(line["sku"])["price_cents"]} for line in basket["lines"]]
        store = next(store for store in self.stores if store.id == basket["store_id"])
        fields = self.link(basket.id, "payment") | {
            "customer_id": basket["customer_id"],
            "store_id": store.id,
            "amount_cents": sum(line["quantity"] * line["unit_price_cents"] for line in lines),
            "currency": "EUR",
            "status": status,
            "created_at": basket["created_at"],
            "payment_method_fingerprint": f"card_{self.code()}",
            "device_fingerprint": f"device_{self.code()}",
            "observed_lat": store["lat"],
            "observed_lon": store["lon"],
            "lines": lines,
        }
        return self.add("payment", fields)

    def give_back(self, payment: Record, status: str) -> Record:
        """The return of a purchase."""
        fields = {"customer_id": payment["customer_id"], "payment_id": payment.id, "status": status}
        fields |= {"reason_code": self.rng.choice(["unwanted", "faulty", "wrong_item"]), "created_at": self.ago(5)}
        return self.add("return", self.link(payment["basket_id"], "return") | fields)

    def dump(self, fields: Mapping[str, Any]) -> str:
        """A record's text."""
        return json.dumps(fields, indent=self.indent, separators=None if self.indent else (",", ":"))

    def render(self) -> dict[str, str]:
        """The workspace's files."""
        words = self.figures | {f"{kind}_root": self.root(kind)[0] for kind in self.folders}
        words |= {"yes": self.yes, "no": self.no, "company": self.company}
        texts = pages("common") | pages(self.name)
        files = {path: string.Template(text).substitute(words) for path, text in texts.items()}
        for path, old, new in self.edits:
            if old not in files[path]:
                raise ValueError(f"{path} no longer says {old!r}")
            files[path] = files[path].replace(old, new, 1)
        files |= {record.path: self.dump(record) for some in self.records.values() for record in some}
        return {**files, **self.product_files(), **self.files}

    # The shop as every task finds it.

    def _fill_shelves(self) -> dict[str, dict[str, Any]]:
        rows: dict[str, dict[str, Any]] = {}
        for product in self.rng.sample(self._shelf, min(len(self._shelf) // 3, 120)):
            draw = self.rng.getrandbits(16)
            rows[product.id] = {"sku": product.id, "on_hand": draw % 13, "reserved": min(draw % 13, draw % 3)}
            if draw % 5 == 0:
                rows[product.id]["incoming"] = [{"quantity": 1 + draw % 11, "arrival_in_days": 1 + draw % 7}]
        return rows

    def _jobs(self, jobs: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        return [job for job in jobs if not job.get("optional") or self.rng.random() < 0.4]

    def _hire(self, store: Record, job: Mapping[str, Any]) -> Record:
        name = self.person()
        email = f"{name.lower().replace(' ', '.')}@team.{self.company.lower()}.example"
        fields = {"display_name": name, "email": email, "title": job["title"], "store_id": store.id}
        return self.add("staff", fields | {"roles": ["employee", *job["roles"]]})

    def _history(self, facts: Mapping[str, Any]) -> dict[str, str]:
        first, named = self.rng.choice(facts["branches"]), self.now - timedelta(self.rng.randrange(5000, 9000))
        days = {"named": 0, "trading": self.rng.randint(20, 50), "opening": self.rng.randint(51, 70)}
        return {key: f"{named + timedelta(count):%Y-%m-%d}" for key, count in days.items()} | {
            "first_store": self.store_name(first),
            "first_address": f"{first['address_line_1']}, {first['postal_code']} {first['city']}",
            "founder": self.person(),
        }

    def _trade(self) -> None:
        """Other people's records, for an agent to mistake for the ones that matter."""
        shelf = list(self._shelf)
        self.rng.shuffle(self._shelf)
        for status in ("active", "active", "abandoned"):
            self.basket(self.customer(), status=status, hours=self.rng.randrange(1, 400))
        for status in ("approved", "refund_pending", "closed"):
            bought = self.basket(self.customer(), status="checked_out", hours=self.rng.randrange(50, 900))
            self.give_back(self.payment(bought), status)
        self._shelf = shelf


@cache
def _catalogue(folder: str) -> tuple[list[Record], dict[str, str]]:
    products: list[Record] = []
    for family in table("catalogue")["family"]:
        for variant in family["variants"]:
            sku, fulfilment = f"{family['sku']}-{variant['sku']}", 2 if family.get("digital") else 1
            fields = {"id": len(products) + 1, "sku": sku, "name": variant["name"], "brand": family["brand"]}
            fields |= {"category_id": f"cat-{family['category']}", "kind_id": f"kind-{family['kind']}"}
            fields |= {"family_id": f"fam-{family['id']}", "price_cents": variant["price"]}
            fields |= {"fulfillment_type": fulfilment, "return_policy": fulfilment}
            fields["properties"] = dict(sorted((family["properties"] | variant["properties"]).items()))
            products.append(Record(sku, folder, fields))
    return products, {product.path: json.dumps(product, indent=2) for product in products}
