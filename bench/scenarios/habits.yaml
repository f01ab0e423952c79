# One booking in the style of most published Midscene files: a goal for each touch, and a pause after most.
android:
  launch: com.example.railhop
agent:
  cache:
    id: habits
tasks:
  - name: Book a ticket
    flow:
      - sleep: 1000
      - ai: type "ada@example.com" into the Email field
      - ai: type "correct-horse" into the Password field
      - sleep: 500
      - ai: tap the Sign in button
      - sleep: 2000
      - aiWaitFor: the screen shows "Hello, ada"
      - ai: tap the Find trains button
      - sleep: 1500
      - aiTap: the Book button for Porto
      - sleep: 1000
      - ai: tap the Confirm button
      - sleep: 2000
      - aiAssert: the total is "€59.00"
