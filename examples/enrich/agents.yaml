# The first rule that matches wins. Its groups are the name, then the parts of the version.
user_agent_parsers:
  - regex: '(CornerShop)/(\d+)\.(\d+)'
    family_replacement: Shop app
  - regex: '(PriceBot)'
    family_replacement: Crawler
  - regex: '(Firefox|Chrome)/(\d+)'

os_parsers:
  - regex: '(iPhone|iPad)'
    os_replacement: iOS
  - regex: '(Android|Windows|Linux)'
