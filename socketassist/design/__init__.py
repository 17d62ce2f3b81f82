"""From a `Limb` to a `Design`: depths, sizing and the prosthetist's edits.

1. Depths count from the smoothed limb, with its bony points and its liner (`socket.fairing`).
2. Each zone is a smooth patch placed from landmarks (`socket.layout`). Where zones overlap, a later one
   replaces an earlier, so nothing is carved twice, and reliefs over bone replace everything.
3. Doubt changes the design (`depths`, `socket.places`). A relief over an uncertain landmark widens, an
   uncertain carve gets shallower, a relief over thin cover deepens, and a small limb's depths shrink.
4. The wall is faired. Bone is never shaved, and thinly covered bone between the zones is relieved.
5. What no zone claims takes the gross sizing (`sizing`): a smooth profile along the limb. It is solved by
   bounded least squares against the volume and area targets, each weighted by its published SD.
6. The edits follow (`surface`): patches and outlines, smoothing, socks, volume, length, brush strokes, and
   last typed girths. The gross sizing stays, so the volume shows what a zone's edit did.
7. The trimline is lowered wherever the scan ends below it. The flare, the shelf and a pin's seat are built
   up.
8. The surface is measured without those, and flagged (`socket.measurement`). A zone's depth is its peak after
   a light blur. A moved relief is still checked for pressure where its bone is.
"""
