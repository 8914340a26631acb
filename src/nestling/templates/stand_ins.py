"""English words for the slots whose files give none: wildcards, and other platforms' built-in types."""

from functools import cache
from importlib.resources import files

# In hassil's syntax. Each built-in kind has the rule of its name.
RULES = {
    "number": "{1..30:@n}|{1..100:@n}|{1..2000:@n}",
    "digits": "<digit><digit><digit><digit>[<digit><digit>]",
    "digit": "0|1|2|3|4|5|6|7|8|9",
    "ordinal": "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|twelfth|fifteenth|twentieth"
    "|twenty first|1st|2nd|3rd|4th|7th|11th|16th|22nd|23rd|30th",
    "date": "today|tomorrow|[next|this] <weekday>|<month> (<ordinal>|{1..28:@n})|the <ordinal> [of <month>]"
    "|(yesterday|the day after tomorrow|next (week|month)|this weekend|in {2..10:@n} days)",
    "weekday": "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday",
    "month": "January|February|March|April|May|June|July|August|September|October|November|December",
    "time": "{1..12:@n} (am|pm)|<hour>:(00|15|30|45) [am|pm]|(half past|quarter (to|past)) {1..12:@n}"
    "|{1..12:@n} (o'clock|thirty|in the (morning|evening))|(noon|midnight)",
    "hour": "1|2|3|4|5|6|7|8|9|10|11|12",
    "duration": "{2..60:@n} (seconds|minutes)|{2..12:@n} (hours|days|weeks)|(a|one) (minute|day|week)"
    "|[half] an hour",
    "money": "$<hour>[0][.50]|<number> (dollars|euros|pounds)",
    "person": "(Anna|Ben|Carlos|Dana|Emma|Farid|Grace|Hiro|Ingrid|James|Kofi|Laura|Maria|Noah|Olga|Priya|Sam"
    "|Tom|Wei|Zoe) [Brown|Chen|Garcia|Jones|Khan|Kim|Miller|Novak|Patel|Rossi|Smith]",
    "city": "Amsterdam|Austin|Berlin|Boston|Buenos Aires|Cairo|Cape Town|Chicago|Delhi|Denver|Dublin|Lagos"
    "|Lisbon|London|Los Angeles|Madrid|Miami|New York|Oslo|Paris|Rome|San Francisco|Seattle|Sydney|Tokyo",
    "country": "Brazil|Canada|China|Egypt|France|Germany|India|Italy|Japan|Kenya|Mexico|New Zealand|Norway"
    "|South Africa|Spain|the United Kingdom|the United States",
}


@cache
def everyday_words() -> list[str]:
    return files(__package__).joinpath("everyday_words.txt").read_text("utf-8").split()
