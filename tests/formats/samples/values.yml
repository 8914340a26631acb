room:
  hall: [lobby, front room]
  Zoë's room:
colour:
  - red
  - no
level: [1, 2.5, 007]
