"""The task generators. Importing a module registers its families."""

import importlib
import pkgutil

from bitgn_agent.arena.tasks.registry import FAMILIES

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["FAMILIES"]
