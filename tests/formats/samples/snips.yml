type: intent
name: order
slots:
  - name: count
    entity: snips/number
utterances:
  - send [count](two) [drink](green teas) to [person](Zoë Mbeki)
---
type: intent
name: cancel
utterances:
  - no, cancel the "large" [drink](mocha)
---
type: intent
name: greet
utterances:
  - good morning
---
type: entity
name: drink
values:
  - [mocha, mochaccino]
