# yaml-language-server: $schema=../../dist/schema/benchmark.json
name: geometry
description: The distance and midpoint of two points. Do geometry tools help, and does the wording matter?
instructions: You solve small geometry problems in a workspace of files.
code: tools.ts
scenarios: [two-points.yaml]

loadouts:
  core_only:
    description: The file tools alone.
    sources: [{ type: workspace }]
  full_local:
    description: The file tools and the geometry tools.
    sources: [{ type: workspace }, { type: code }]

# Every variant describes the same two points, so one rubric grades them all.
variants:
  direct:
    description: The coordinates are given.
    files:
      points.txt: |
        A = (3, 4)
        B = (-5, 12)
  derived:
    description: The coordinates have to be worked out.
    request: "{request} The file gives no coordinates: work them out first."
    files:
      points.txt: |
        A is where the lines x + y = 7 and y - x = 1 cross.
        B is 8 to the left of A, and three times as far above the x axis.
  polar:
    description: The points are in polar form.
    request: "{request} The file is in polar coordinates; answer in Cartesian ones."
    files:
      points.txt: |
        A: radius 5, angle 53.130102 degrees
        B: radius 13, angle 112.619865 degrees
