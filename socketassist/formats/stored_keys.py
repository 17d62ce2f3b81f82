"""The keys that a file uses for a value's attributes, spelt out so that a rename can't change the file."""

from collections.abc import Mapping
from typing import Any


class StoredKeys:
    """`StoredKeys("mean sd", least="low")` stores `mean` and `sd` as they are, and `low` as "least".

    The keys belong to the format. When an attribute is renamed, its key stays and points to the new name.
    """

    def __init__(self, same: str = "", /, **renamed: str) -> None:
        self.attributes = {key: key for key in same.split()} | renamed

    def write(self, value: object) -> dict[str, Any]:
        """The value's attributes, by their keys."""
        return {key: getattr(value, name) for key, name in self.attributes.items()}

    def read(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """What is stored, by attribute. A key that an older file lacks is left to its default."""
        return {name: stored[key] for key, name in self.attributes.items() if key in stored}
