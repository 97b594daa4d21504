"""The shape that a request wants its answer in."""

import datetime

from bitgn_agent.core.base import Value

SLOT = "{value}"
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Format(Value):
    """Only what the request itself spells out; the defaults come from the workspace."""

    template: str | None = None
    """Exact text around the value, which stands at `{value}`: `<COUNT:{value}>`, `EUR {value}`."""
    yes_no: tuple[str, str] | None = None
    """The request's own tokens for yes and no, such as `true` and `false`. Not for a mere "yes/no only"."""
    date: str | None = None
    """A strftime pattern of %Y %y %m %d %B %b %A %a, and %-d or %-m for no leading zero."""

    def fill(self, value: object) -> str:
        """The value inside the template, if there is one."""
        return (self.template or SLOT).replace(SLOT, str(value))

    def day(self, day: datetime.date) -> str:
        """A date with English names, whatever the machine's locale."""
        month, weekday = _MONTHS[day.month - 1], _WEEKDAYS[day.weekday()]
        parts = {
            "%Y": f"{day.year:04}", "%y": f"{day.year % 100:02}", "%m": f"{day.month:02}", "%d": f"{day.day:02}",
            "%-m": str(day.month), "%-d": str(day.day), "%B": month, "%b": month[:3], "%A": weekday, "%a": weekday[:3],
        }  # fmt: skip
        text = self.date or "%Y-%m-%d"
        for code, part in parts.items():
            text = text.replace(code, part)
        return text
