"""A design's fabrication settings with every blank filled in."""

from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from socketassist.core import registry
from socketassist.core.edits import Edits
from socketassist.core.errors import InputError
from socketassist.design.plan import Plan
from socketassist.design.proposal import Design
from socketassist.fabrication.bases import PLAIN, with_base
from socketassist.fabrication.builder import ShellBuilder
from socketassist.fabrication.copying import copied_settings
from socketassist.fabrication.hardware import DistalFitting, built_in, load_hardware
from socketassist.fabrication.setting import Setting
from socketassist.fabrication.settings import Fabrication, setting_named, settings_of
from socketassist.socket.measurement import Review

_PROPOSALS = WeakKeyDictionary[Plan, Review]()  # every edit asks about the same proposal


class Specification:
    """What a design is made with. Each setting is an attribute: the chosen value, or else the usual one.

     Hardware is loaded (`specification.fitting` is a `DistalFitting`), and a scan setting is a `Scan`. A
    value is worked out when it is first read, so one usual value may depend on others.
    """

    def __init__(self, design: Design, fabrication: Fabrication | None = None) -> None:
        self.design, self.fabrication = design, fabrication or Fabrication()
        level = design.limb.level
        self.builder: ShellBuilder = level.shell_builder or ShellBuilder()
        self._settings = settings_of(level)
        for key in dict(self.fabrication).keys() - self._settings.keys():
            owners = " and the ".join(
                name for name, other in registry.levels().items() if key in settings_of(other)
            )
            raise InputError(
                f"{setting_named(key).subject} is a setting of the {owners} level, not of the "
                f"{level.name}. Leave it out.",
                code="bad_setting",
                key=key,
            )
        self._usual = dict(self.builder.usual_settings(design, self.fabrication))
        self._usual |= dict(copied_settings(design))
        if transfer := dict(self.fabrication).get("transfer"):
            self._usual |= transfer.settings

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self._settings:
            raise AttributeError(key)
        chosen = getattr(self.fabrication, key)
        value = vars(self)[key] = self._settings[key].loaded(self.usual(key) if chosen is None else chosen)
        return value

    @cached_property
    def fitting(self) -> DistalFitting:
        """With its nuts in the base that is chosen, where the level offers a choice."""
        fitting = self._settings["fitting"].loaded(self.fabrication.fitting or self.usual("fitting"))
        return with_base(fitting, self.base if "base" in self._settings else PLAIN)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """The settings hold functions, which can't be sent to another process."""
        return type(self), (self.design, self.fabrication)

    def usual(self, key: str) -> Any:
        """The value that a setting has unless the prosthetist chooses another."""
        usual = self._usual.get(key, self._settings[key].usual)
        if callable(usual) and key not in self._worked_out:
            self._worked_out[key] = usual(self)
        return self._worked_out.get(key, usual)

    @cached_property
    def _worked_out(self) -> dict[str, Any]:
        """The usual values that depend on the design. Some measure the whole socket, and many ask."""
        return {}

    def as_proposed(self) -> "Specification":
        """The same choices, for the design as it was before any edit."""
        design = self.design
        if design.edits == Edits():
            return self
        if design.plan not in _PROPOSALS:
            _PROPOSALS[design.plan] = design.with_edits(Edits()).review
        return Specification(replace(design, review=_PROPOSALS[design.plan], edits=Edits()), self.fabrication)

    @property
    def settings(self) -> tuple[Setting, ...]:
        """Those that apply, each with its `usual` and its chosen `value`, in the order of their groups."""
        applying = [each for each in self._settings.values() if not each.applies or each.applies(self)]
        groups = [each.group for each in applying]
        return tuple(self._filled(each) for each in sorted(applying, key=lambda s: groups.index(s.group)))

    @property
    def values(self) -> dict[str, Any]:
        """The value of each setting that applies, as plain data: hardware by its title."""
        loaded = {each: getattr(self, each.key) for each in self._settings.values()}
        return {
            each.key: each.format(value) if value and (each.hardware or each.kind == "scan") else value
            for each, value in loaded.items()
            if not each.applies or each.applies(self)
        }

    def _filled(self, setting: Setting) -> Setting:
        named = setting.hardware if setting.kind == "choice" else None
        choices = setting.choices or (tuple(built_in(named)) if named else ())
        if named is DistalFitting:
            choices = tuple(
                name
                for name in choices
                if name == self.usual(setting.key) or self.builder.offers(self, load_hardware(named, name))
            )
        return replace(
            setting,
            usual=self.usual(setting.key),
            value=getattr(self.fabrication, setting.key),
            choices=choices,
        )


def settings_for(design: Design, fabrication: Fabrication | None = None) -> tuple[Setting, ...]:
    """The settings that apply to this design, the core's and the plugins' alike, for a front end's form.

    Which apply, and their usual values, may depend on what `fabrication` has chosen.
    """
    return Specification(design, fabrication).settings
