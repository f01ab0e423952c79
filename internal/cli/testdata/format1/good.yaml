android:
  launch: com.android.settings
tasks:
  - name: look
    flow:
      - aiAssert: the screen shows "Battery"
