"""Shape models as a reader knows them. The built-in one's name is only for commands and files."""

BUILTIN = "builtin"


def model_words(name: str) -> str:
    """A model as it stands in a sentence."""
    return "the built-in model" if name == BUILTIN else f"the model '{name}'"


def member_words(member_id: str) -> str:
    """One of a model's limbs, for a table."""
    model, _, number = member_id.rpartition("-")
    return f"Model limb {number}" if model == BUILTIN else member_id
