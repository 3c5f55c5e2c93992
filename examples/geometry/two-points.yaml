# yaml-language-server: $schema=../../dist/schema/scenario.json
request: >-
  points.txt describes two points, A and B. Write the distance between them and their midpoint to output/answer.json,
  as {"distance": number, "midpoint": [x, y]}, to at least three decimal places.

rubric:
  - name: answer written
    weight: 0.2
    checks:
      - file_is_json: { file: output/answer.json, keys: [distance, midpoint] }
  - name: midpoint
    weight: 0.3
    checks:
      - file_close_to: { file: output/answer.json, path: midpoint, value: [-1, 8], tolerance: 0.001 }
  - name: distance
    weight: 0.5
    checks:
      - file_close_to: { file: output/answer.json, path: distance, value: 11.313708, tolerance: 0.001 }

solution:
  steps:
    - &read { tool: read_file, arguments: { path: points.txt } }
    - &write
      tool: write_file
      arguments: &answer { path: output/answer.json, content: '{"distance": 11.3137, "midpoint": [-1, 8]}' }
      confirm: { tool: read_file, arguments: { path: output/answer.json }, finds: *answer }

solutions:
  full_local:
    steps:
      - *read
      - { tool: distance, arguments: &points { a: [3, 4], b: [-5, 12] } }
      - { tool: midpoint, arguments: *points }
      - *write
