"""An honest entrant's pace beside each of several callers who take all that they can."""
