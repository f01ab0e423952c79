# yaml-language-server: $schema=../droidscene.schema.json

# Opens Android's Settings, which every phone has. Put your own app and steps in their place.
android:
  launch: com.android.settings
before:
  - terminate: com.android.settings # so that every run starts on the same screen

tasks:
  - name: Open the battery page
    flow:
      - ai: open the Battery page
      - aiAssert: the title is "Battery"
