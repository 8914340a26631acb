"""The words for currencies and units."""

from fractions import Fraction

# By ISO code. A country's adjective is enough, so that it may come before or after "dollars".
CURRENCIES = {
    "USD": "us, u.s, american, united states",
    "CAD": "canadian, c $, ca $, can $",
    "AUD": "australian, aussie, a $, au $",
    "NZD": "new zealand, nz",
    "HKD": "hong kong, hk",
    "SGD": "singapore, singaporean, s $",
    "TWD": "taiwan, new taiwan, taiwanese, nt $",
    "MXN": "mexican, mx $",
    "ARS": "argentine, argentinian",
    "CLP": "chilean",
    "COP": "colombian",
    "PHP": "philippine, ₱",
    "BRL": "brazilian, r $, reais, brazilian real, brazilian reals",
    "EUR": "€, euro, euros",
    "GBP": "british, uk, sterling, quid",
    "EGP": "egyptian",
    "CHF": "swiss",
    "SEK": "swedish",
    "NOK": "norwegian",
    "DKK": "danish",
    "ISK": "icelandic",
    "CZK": "czech, koruna, korunas",
    "PLN": "polish, zloty, zlotys, zł",
    "HUF": "hungarian, forint, forints",
    "RUB": "russian, ruble, rubles, rouble, roubles, ₽",
    "UAH": "ukrainian, hryvnia, hryvnias, ₴",
    "TRY": "turkish, ₺",
    "ILS": "israeli, shekel, shekels, ₪",
    "AED": "emirati, uae",
    "SAR": "saudi",
    "ZAR": "south african, rand, rands",
    "NGN": "nigerian, naira, ₦",
    "KES": "kenyan",
    "INR": "indian, ₹",
    "PKR": "pakistani",
    "JPY": "japanese, yen",
    "CNY": "chinese, yuan, renminbi, rmb",
    "KRW": "korean, south korean, won, ₩",
    "THB": "thai, baht, ฿",
    "VND": "vietnamese, dong, ₫",
    "IDR": "indonesian, rupiah",
    "MYR": "malaysian, ringgit",
}
NOTES = {"5 GBP": "fiver", "10 GBP": "tenner"}
CODES_THAT_ARE_WORDS = frozenset({"TRY", "RUB", "COP"})
WITHOUT_CENTS = frozenset({"JPY", "KRW", "VND"})
# Names that countries share: their spellings, the currency when no country is named, and all they can be.
SHARED_NAMES: dict[str, tuple[str, str | None, str]] = {
    "dollar": ("dollar, dollars, buck, bucks", "USD", "USD CAD AUD NZD HKD SGD TWD"),
    "$": ("$", "USD", "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP BRL"),
    "pound": ("£, pound, pounds", "GBP", "GBP EGP"),
    "¥": ("¥", "JPY", "JPY CNY"),
    "rupee": ("rupee, rupees, rs", "INR", "INR PKR"),
    "peso": ("peso, pesos", None, "MXN ARS CLP COP PHP"),
    "franc": ("franc, francs", None, "CHF"),
    "crown": ("crown, crowns, krona, kronor, krone, kroner, kronur, kr", None, "SEK NOK DKK ISK CZK"),
    "lira": ("lira, liras", None, "TRY"),
    "dirham": ("dirham, dirhams", None, "AED"),
    "riyal": ("riyal, riyals", None, "SAR"),
    "shilling": ("shilling, shillings", None, "KES"),
}
# Hundredths: their spellings, and the currency that they imply.
CENTS: dict[str, tuple[str, str | None]] = {
    "cent": ("cent, cents, c, ¢, penny, pennies, centavo, centavos, centime, centimes", None),
    "pence": ("pence, p", "GBP"),
}


def _metric(name: str, prefixes: str, short: str) -> dict[str, str]:
    """A unit under each prefix, with its symbol and its British spelling."""
    symbols = {"": "", "kilo": "k", "deci": "d", "centi": "c", "milli": "m", "micro": "µ", "nano": "n"}
    names = dict.fromkeys((name, name.replace("ter", "tre").replace("gram", "gramme")))
    return {
        prefix + name: ", ".join([symbols[prefix] + short, *(prefix + each for each in names)])
        for prefix in ("", *prefixes.split())
    }


# Each name of more than one letter may also take an "s".
LENGTHS = {
    **_metric("meter", "kilo deci centi milli micro nano", "m"),
    "inch": "inch, inches, in, \", ''",
    "foot": "foot, feet, ft, '",
    "yard": "yard, yd",
    "mile": "mile, mi",
    "nautical mile": "nautical mile",
    "light year": "light year",
}
UNITS = {
    **LENGTHS,
    **_metric("gram", "kilo milli micro", "g"),
    "ounce": "ounce, oz",
    "pound": "pound, lb",
    "stone": "stone",
    "ton": "ton",
    "metric ton": "tonne, metric ton, metric tonne",
    **_metric("liter", "deci centi milli", "l"),
    "teaspoon": "teaspoon, teaspoonful, tsp",
    "tablespoon": "tablespoon, tablespoonful, tbsp, tbs",
    "fluid ounce": "fluid ounce, fl oz, fl. oz",
    "cup": "cup",
    "pint": "pint, pt",
    "quart": "quart, qt",
    "gallon": "gallon, gal",
    "barrel": "barrel",
    "acre": "acre",
    "hectare": "hectare, ha",
    "knot": "knot",
    "degree": "degree, deg, °, º",
    "celsius": "celsius, celcius, centigrade, c, ℃",
    "fahrenheit": "fahrenheit, farenheit, f, ℉",
    "kelvin": "kelvin",
    "percent": "percent, per cent, pct, %",
}
MORE_SPELLINGS = {
    "kilogram": "kilo, kilos",
    "gram": "gm, gms, gr",
    "microgram": "mcg",
    "liter": "ltr, ltrs",
    "cubic centimeter": "cc",
    "mile per hour": "mph",
    "kilometer per hour": "kph, kmph, kmh",
    "square": "square, sq",
    "cubic": "cubic, cu",
    "squared": "squared, ²",
    "cubed": "cubed, ³",
    "per": "per",
    "hour": "hour, hr, h",
    "second": "sec, s",
    "below": "below, below zero",
    "": "above zero, long, tall, high, wide, deep",
}
TEMPERATURE_SCALES = frozenset({"celsius", "fahrenheit", "kelvin"})
# The smaller unit that may follow a larger one, and its share of that: "5 ft 2 in".
SUBUNITS = {
    "foot": ("inch", Fraction(1, 12)),
    "yard": ("foot", Fraction(1, 3)),
    "pound": ("ounce", Fraction(1, 16)),
    "stone": ("pound", Fraction(1, 14)),
    "meter": ("centimeter", Fraction(1, 100)),
    "kilometer": ("meter", Fraction(1, 1000)),
    "kilogram": ("gram", Fraction(1, 1000)),
    "liter": ("milliliter", Fraction(1, 1000)),
}
SUBUNIT_GOES_UNSAID = frozenset({"foot", "stone"})  # "six foot two"
WHOLE_NAMES = ("cubic centimeter", "mile per hour", "kilometer per hour")  # that one abbreviation gives
