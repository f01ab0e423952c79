# Shared flows, hooks and a secret. Set RAILHOP_PASSWORD to anything but "wrong".
name: Book a ticket
tags: [smoke, booking]
requires: { minApi: 26 }
timeout: 5m
restartOnAnotherDevice: false # starting over could book twice
include: railhop.yaml

android:
  launch: com.example.railhop
  disableAnimations: true

before:
  - clearData: com.example.railhop

tasks:
  - name: sign in
    flow:
      - runFlow: sign in
        with: { password: "${RAILHOP_PASSWORD}" }

  - name: book
    flow:
      - runFlow: book
        with: { city: Lisbon }
      - aiAssert: the total shows "42.00"

after:
  - terminate: com.example.railhop
