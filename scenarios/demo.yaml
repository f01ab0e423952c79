# What "droidscene demo" runs: it books two tickets in the simulated phone's app.
android:
  launch: com.example.railhop

tasks:
  - name: Sign in
    flow:
      - aiInput: the Email field
        value: ada@example.com
      - aiInput: the Password field
        value: all aboard
      - aiTap: the Sign in button
      - aiWaitFor: the screen shows "Hello, ada"

  - name: Book a ticket step by step
    flow:
      - aiTap: the Find trains button
      - aiQuery: the destinations in the list
        name: destinations
      - aiTap: the Book button for Lisbon
      - aiTap: the Confirm button
      - aiWaitFor: the screen shows "Booking confirmed"
      - aiNumber: the total
        name: fare

  - name: Let the model book another
    flow:
      - ai: book a ticket to Milan
      - aiAssert: the destination is "Milan"
