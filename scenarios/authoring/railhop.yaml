# What the scenarios for the simulated phone's app share. A file with no tasks
# is only for including: running this folder passes over it.
flows:
  sign in:
    params:
      email: ada@example.com
      password: # no default, so every use gives one
    flow:
      - aiInput: the Email field
        value: ${email}
      - aiInput: the Password field
        value: ${password}
      - aiTap: the Sign in button
      - aiWaitFor: the home screen is visible

  book:
    params: [city]
    flow:
      - aiTap: the Find trains button
      - aiTap: the Book button of ${city}
      - aiTap: the Confirm button
      - aiWaitFor: the screen shows "Booking confirmed"

popups:
  - name: summer sale
    if: { isVisible: Summer sale }
    then:
      - tapOn: Not now
