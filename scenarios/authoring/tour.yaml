# Most of the format in one scenario. Set RAILHOP_PASSWORD to anything but "wrong".
name: A tour of Railhop
tags: [booking, profile]
timeout: 5m
include: railhop.yaml # the flows "sign in" and "book", and a pop-up rule

android:
  launch: com.example.railhop

before:
  - clearData: com.example.railhop

tasks:
  - name: sign in
    flow:
      - aiInput: the Email field
        value: ada@example.com
      - aiInput: the Password field
        value: wrong
      - aiKeyboardPress: Enter
      - aiWaitFor: the error message is visible
      - runFlow: sign in
        with:
          password: ${RAILHOP_PASSWORD}
      - aiAssert: the greeting says "Hello, ada"

  - name: edit the profile
    flow:
      - tapOn: { id: profile_button }
      - aiInput: the Name field
        value: Ada Lovelace
      - if: the Newsletter switch is off
        then:
          - aiTap: the Newsletter switch
      - aiAssert: the Newsletter switch is on
      - aiTap: the Save button
      - aiAssertToast: the screen shows "Profile saved"
      - AndroidBackButton:

  - name: book a train far down the list
    flow:
      - aiTap: the Find trains button
      - aiQuery: "the trains, as a list of {city, price}"
        name: trains
      - repeat: 10
        until: the Book button of Oslo is visible
        flow:
          - aiScroll: down
      - aiNumber: the price of Oslo
        name: fare
      - aiTap: the Book button of Oslo
      - tapOn: Confirm
      - aiWaitFor: the screen shows "Booking confirmed"
      - aiAssert: the total shows "${fare}"
        errorMessage: the ticket and the list disagree about the fare
      - recordToReport: the ticket to Oslo
      - aiTap: the Done button

  - name: book two more
    flow:
      - runFlow: book
        with:
          city: ${trains.0.city}
      - aiAssert: the destination is "${trains.0.city}"
      - aiTap: the Done button
      - ai: book a ticket to Porto
      - aiAssert: the destination is "Porto" # a goal's "done" is only the model's claim
      - aiTap: the Done button

  - name: clear the tickets
    flow:
      - aiTap: the My tickets button
      - assertVisible: 3 tickets
      - aiTap: the Clear all button
      - assertNotVisible: 3 tickets

after:
  - terminate: com.example.railhop
