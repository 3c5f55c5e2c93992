orders:
  A100:
    final_sale: false
    items:
      - { name: teapot, cents: 4200 }
      - { name: mug, cents: 1500 }
    refunds: []
  A200:
    final_sale: true
    items:
      - { name: lamp, cents: 3900 }
    refunds: []
