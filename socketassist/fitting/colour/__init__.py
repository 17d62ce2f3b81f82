"""A scan's colour: on the chart, as dots on landmarks, and as inked lines."""
