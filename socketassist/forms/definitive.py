"""The form that starts a definitive socket from the accepted check socket."""

from dataclasses import replace

from socketassist.case.alignment import carried_words
from socketassist.case.case import Case
from socketassist.fabrication.builder import bears_weight
from socketassist.fabrication.specification import settings_for
from socketassist.forms.form import Form
from socketassist.forms.intake import patient_form
from socketassist.forms.settings import field_of


def definitive_form(case: Case) -> Form:
    """For the accepted version. What it reads are the arguments of `make_definitive`."""
    setting = next(each for each in settings_for(case.design, case.fabrication) if each.key == "material")
    own = setting.format(setting.value)
    about = "What it is printed in. Your own material's file can be chosen under Make."
    material = replace(field_of(setting), blank="not chosen", about=about, needed=True, group="")
    material = replace(material, parse=lambda text: setting.value if text == own else setting.parse(text))
    lines, fields = [f"It has the shape of version {case.number}."], [material]
    if bears_weight(case.design.limb.level):
        details = {each.name: replace(each, group="") for each in patient_form().fields}
        weight = replace(details["weight_kg"], needed=True, about="The strength is estimated for it.")
        fields += [weight, details["activity"]]
        lines.append("It must pass the strength estimate.")
    lines += carried_words(case.open_version)
    form = Form("Make the definitive socket", tuple(fields), about=" ".join(lines))
    return form.showing({**vars(case.patient), **case.record.details, "material": own})
