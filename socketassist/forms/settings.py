"""The form for how a design is made. Its fields are the fabrication settings, the plugins' among them."""

from socketassist.case.case import Case
from socketassist.core.level import capitalised
from socketassist.fabrication.setting import Setting
from socketassist.fabrication.specification import settings_for
from socketassist.forms.form import Field, Form, Kind

KINDS: dict[str, Kind] = {"number": "number", "choice": "choice", "switch": "switch", "scan": "file"}


def field_of(setting: Setting) -> Field:
    """An empty field leaves the setting at its usual value."""
    chosen = [setting.format(setting.value)] if setting.kind == "choice" and setting.value else []
    return Field(
        setting.key,
        setting.label,
        KINDS.get(setting.kind, "text"),
        setting.unit,
        setting.about,
        blank="" if callable(setting.usual) else setting.words(setting.format(setting.usual)),
        choices={name: capitalised(setting.words(name)) for name in (*setting.choices, *chosen)},
        limits=setting.limits if setting.kind == "number" else None,
        group=setting.group,
        option=setting.option,
        parse=setting.parse,
    )


def settings_form(case: Case) -> Form:
    """The settings that apply to the open version. Its `changes` are arguments of `Fabrication.changed`."""
    settings = settings_for(case.design, case.fabrication)
    return Form(
        "Make", tuple(map(field_of, settings)), {each.key: each.format(each.value) for each in settings}
    )
