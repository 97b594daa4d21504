"""Archives of payments with fraud planted among ordinary trade and look-alikes."""

import random
from datetime import UTC, datetime, timedelta

CITIES = {"Aberfoyle": (56.2, -4.4), "Brixworth": (52.3, -0.9), "Corwen": (53.0, -3.4), "Dunwich": (52.3, 1.6)}
HEADER = (
    *("row_id", "created_at", "customer_ref", "store_city", "amount_cents", "currency"),
    *("payment_method_fingerprint", "device_fingerprint", "observed_lat", "observed_lon", "archive_channel"),
)
START = datetime(2029, 3, 1, tzinfo=UTC)
DAY = 1440


class Ledger:
    def __init__(self, seed=0):
        self.rng, self.rows, self.fraud, self.people = random.Random(seed), [], set(), 0

    def pay(self, minute, customer, *, card=0, device=0, city=None, cents=None, channel="web", fraud=False):
        """A number stands for one of the customer's own cards or devices."""
        row_id, city = f"R{len(self.rows)}", city or self.rng.choice(list(CITIES))
        card, device = (x if isinstance(x, str) else f"{customer}/{x}" for x in (card, device))
        at = (START + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M:%SZ")
        cents = cents or self.rng.randrange(500, 90000, 10)
        self.rows.append((row_id, at, customer, city, cents, "EUR", card, device, *CITIES[city], channel))
        if fraud:
            self.fraud.add(row_id)

    def text(self):
        return "".join("\t".join(map(str, row)) + "\n" for row in [HEADER, *sorted(self.rows, key=lambda r: r[1])])

    def person(self):
        self.people += 1
        return f"victim{self.people}"

    def times(self, count, shortest, longest):
        minute = self.rng.uniform(12, 25) * DAY
        return [minute := minute + self.rng.uniform(shortest, longest) for _ in range(count)]

    def history(self, customer):
        for day in range(self.rng.randint(4, 10)):
            self.pay(day * DAY + self.rng.uniform(540, 1080), customer, card=day % 2, device=day % 3 // 2)

    def background(self, rows=125):
        for _ in range(rows):
            customer, usual = f"c{self.rng.randrange(160)}", [0, 0, 1]
            card, device, channel = (self.rng.choice(x) for x in (usual, usual, ["web", "store_terminal"]))
            self.pay(self.rng.uniform(0, 14 * DAY), customer, card=card, device=device, channel=channel)

    def burst(self):
        victim, clerk = self.person(), self.person()
        for n, minute in enumerate(self.times(self.rng.randint(6, 20), 0.1, 1.5)):
            self.pay(minute, victim, card=n % 2, device=n % 2, channel="mobile_app", fraud=True)
            self.pay(minute + DAY, clerk, card=n, channel="service_desk")

    def ring(self, link="device"):
        shared, kiosk = self.person(), self.person()
        for minute in self.times(self.rng.randint(3, 8), 4, 15):
            self.pay(minute, self.person(), fraud=True, **{link: shared})
            self.pay(minute + DAY, self.person(), device=kiosk, channel="store_kiosk")

    def shared_card(self):
        self.ring("card")

    def travel(self):
        for minute in self.times(self.rng.randint(1, 9), 10, 45):
            victim, (here, there) = self.person(), self.rng.sample(list(CITIES), 2)
            self.pay(minute, victim, city=here, fraud=True)
            self.pay(minute + self.rng.uniform(1, 18), victim, device=1, city=there, fraud=True)

    def takeover(self):
        self.history(victim := self.person())
        for minute in self.times(self.rng.randint(4, 8), 3, 55):
            self.pay(minute, victim, device=7, fraud=True)

    def repeat(self):
        victim, cents = self.person(), self.rng.randrange(9000, 40000, 10)
        for n, minute in enumerate(self.times(self.rng.randint(3, 6), 5, 35)):
            self.pay(minute, victim, card=n % 2, device=n % 2, cents=cents, fraud=True)


SHAPES = ("burst", "ring", "shared_card", "travel", "takeover", "repeat")
