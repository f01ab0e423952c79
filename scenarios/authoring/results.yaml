# Results in later steps, conditions and rounds. Set RAILHOP_PASSWORD to anything but "wrong".
name: Count the tickets
tags: [booking]
include: railhop.yaml

android:
  launch: com.example.railhop

before:
  - clearData: com.example.railhop

tasks:
  - name: choose a train
    flow:
      - if: the sign-in screen is visible
        then:
          - runFlow: sign in
            with:
              email: grace@example.com
              password: ${RAILHOP_PASSWORD}
      - aiTap: the Find trains button
      - aiQuery: "the trains, as a list of {city, price}"
        name: trains
      - AndroidBackButton:

  - name: book it twice
    flow:
      - repeat: 2
        flow:
          - runFlow: book
            with:
              city: ${trains.1.city}
          - aiAssert: the destination shows "${trains.1.city}"
          - aiTap: the Done button

  - name: clear the tickets
    flow:
      - aiTap: the My tickets button
      - aiAssert: the ticket count shows "2"
      - aiTap: the Clear all button
      - aiAssertToast: the screen shows "Tickets cleared"
