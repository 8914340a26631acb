"""Which of Nestling's value types stands for each built-in type of another platform."""

_ALIKE = {
    "number": "snips/number luis/number wit/number @sys.number @sys.number-integer @sys.cardinal",
    "ordinal": "snips/ordinal luis/ordinal luis/ordinalV2 wit/ordinal @sys.ordinal",
    "duration": "snips/duration wit/duration @sys.duration",
    "datetime": "snips/datetime snips/date snips/time luis/datetimeV2 wit/datetime "
    "@sys.date @sys.time @sys.date-time",
    "period": "snips/datePeriod snips/timePeriod @sys.date-period @sys.time-period",
    "money": "snips/amountOfMoney luis/money wit/amount_of_money @sys.unit-currency",
    "unit": "snips/temperature snips/percentage luis/dimension luis/temperature luis/percentage "
    "wit/distance wit/temperature wit/volume wit/quantity @sys.temperature @sys.percentage "
    "@sys.unit-area @sys.unit-information @sys.unit-length @sys.unit-speed @sys.unit-volume @sys.unit-weight",
}
VALUE_TYPE_OF = {name: value_type for value_type, names in _ALIKE.items() for name in names.split()}
