nlu:
- synonym: Roma
  examples: |
    - rome
