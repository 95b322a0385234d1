"""The subjects of generated tables. The held-out ones share no table, column or name with the others."""

from typing import NamedTuple


class Kind(NamedTuple):
    """What the rows of a table are. A name is one word from each list."""

    noun: str
    plural: str
    first_words: str
    last_words: str


class Theme(NamedTuple):
    """Items belong to groups, and groups to regions."""

    item: Kind
    group: Kind
    #: Column name, and its values.
    categories: dict[str, str]
    #: Names of columns with small numbers.
    counts: tuple[str, ...]
    #: Column name, and how it writes its large numbers.
    amounts: dict[str, str]
    date: str


_GIVEN = "Ada Bram Cleo Dara Emil Farid Greta Hugo Inés Jonas Keiko Liam Mira Noor Otto Priya Renée Sven Tomás Wen"
_FAMILY = "Abara Brandt Costa Dubois Eze Farkas Gupta Holm Ito Jansen Kovac Lund Moreno Novak O'Hara Park Quist Søby"
_PLACES = "Alder Birch Cedar Dune Elm Fern Glen Heath Iris Juniper Kestrel Larch Moss Nettle Oak Pine Quarry Reed"
_MOODS = "Amber Broken Crimson Distant Endless Frozen Golden Hidden Iron Last Midnight Northern Quiet Restless Silver"
_THINGS = "Anchor Bridge Canyon Dawn Echo Falcon Garden Harbour Island Journey Lantern Mirror Orchard River Summit Tide"
_HELD_PLACES = "Arran Bexley Corrie Dalby Eskdale Fyvie Gairloch Hexham Islay Jura Kelso Lorne Moffat Nairn Orkney"
_HELD_GIVEN = "Aiko Bodhi Carys Dmitri Esme Fynn Gaia Håkon Imani Jorge Kalani Lucía Mateo Nadia Oisín Petra"
_HELD_FAMILY = "Adeyemi Bianchi Chau D'Souza Engel Fontaine Grieg Haddad Iqbal Järvi Kimura Lindqvist Mbeki Nakai"

REGIONS = Kind("district", "districts", "Upper Lower East West Old New", "Marsh Vale Ridge Downs Coast Plain Forest")
HELD_OUT_REGIONS = Kind("province", "provinces", "Inner Outer Greater Lesser", "Tarn Fells Sound Wold Skerry Moor")
REGION_CATEGORY = ("Climate", "Alpine, Arid, Coastal, Continental, Temperate, Tropical")
HELD_OUT_REGION_CATEGORY = ("Terrain", "Delta, Glacial, Karst, Prairie, Tundra, Volcanic")

TRAINING = (
    Theme(
        Kind("player", "players", _GIVEN, _FAMILY),
        Kind("club", "clubs", _PLACES, "United Rovers Athletic Wanderers City"),
        {
            "Position": "Goalkeeper, Defender, Midfielder, Forward, Winger, Sweeper",
            "Nationality": "Brazil, Ghana, Japan, Norway, Peru, Portugal, Canada",
            "Contract type": "Permanent, Loan, Youth, Trial, Short-term",
        },
        ("Goals", "Appearances", "Assists", "Yellow cards"),
        {"Transfer fee": "${:,}", "Minutes played": "{:,}", "Weekly wage": "€{:,}"},
        "Signed",
    ),
    Theme(
        Kind("film", "films", _MOODS, _THINGS),
        Kind("studio", "studios", _PLACES, "Pictures Films Media Productions"),
        {
            "Genre": "Comedy, Drama, Thriller, Western, Musical, Documentary, Horror",
            "Language": "French, Hindi, Korean, Spanish, Swedish, Yoruba",
            "Release": "Cinema, Festival, Streaming, Television, Limited",
        },
        ("Runtime (min)", "Reviews", "Screens", "Shooting days"),
        {"Budget": "${:,}", "Tickets sold": "{:,}", "Box office": "£{:,}"},
        "Premiere",
    ),
    Theme(
        Kind("employee", "employees", _GIVEN, _FAMILY),
        Kind("office", "offices", _PLACES, "House Tower Court Plaza Works"),
        {
            "Department": "Finance, Legal, Research, Sales, Support, Logistics, Design",
            "Rank": "Intern, Junior, Senior, Lead, Principal, Director",
            "Shift": "Day, Evening, Night, Weekend, Flexible",
        },
        ("Overtime hours", "Tickets closed", "Training hours", "Days on site"),
        {"Salary": "${:,}", "Bonus": "€{:,}", "Miles travelled": "{:,}"},
        "Hired",
    ),
    Theme(
        Kind("ship", "ships", _MOODS, _THINGS),
        Kind("port", "ports", _PLACES, "Quay Docks Wharf Landing"),
        {
            "Class": "Tanker, Ferry, Trawler, Tug, Bulk carrier, Icebreaker",
            "Flag": "Cyprus, Denmark, Liberia, Malta, Panama, Singapore",
            "Condition": "Active, Laid up, In repair, Reserve, For sale",
        },
        ("Crew", "Length (m)", "Voyages", "Inspections"),
        {"Tonnage": "{:,} t", "Range": "{:,} km", "Insured value": "${:,}"},
        "Launched",
    ),
    Theme(
        Kind("product", "products", _MOODS, "Kettle Lamp Stool Blender Rug Clock Vase Shelf Fan Heater Desk Tray"),
        Kind("supplier", "suppliers", _FAMILY, "Trading Imports Wholesale Supply"),
        {
            "Material": "Bamboo, Ceramic, Glass, Steel, Walnut, Wool",
            "Colour": "Black, Blue, Green, Ivory, Red, Teal",
            "Stock status": "In stock, Back order, Discontinued, Pre-order, Clearance",
        },
        ("Returns", "Units on hand", "Lead time (days)", "No. of reviews"),
        {"Revenue": "${:,}", "Units sold": "{:,}", "Weight": "{:,} g"},
        "Listed",
    ),
    Theme(
        Kind("station", "stations", _PLACES, "Cross Road Park Junction Street Halt Gate Square"),
        Kind("operator", "operators", _MOODS, "Rail Transit Lines Express"),
        {
            "Line": "Circle, Airport, Harbour, University, Valley, Orbital",
            "Layout": "Island, Side, Terminal, Elevated, Underground",
            "Access": "Lift, Ramp, Stairs, Escalator, Level",
        },
        ("Trains per day", "Parking spaces", "Staff", "Bike racks"),
        {"Passengers": "{:,}", "Upkeep": "£{:,}", "Floor area": "{:,} sq ft"},
        "Opened",
    ),
    Theme(
        Kind("album", "albums", _MOODS, _THINGS),
        Kind("label", "labels", _PLACES, "Records Music Audio Tapes"),
        {
            "Style": "Blues, Folk, Jazz, Punk, Reggae, Soul, Techno",
            "Format": "Vinyl, Cassette, CD, Digital, Box set",
            "Certification": "Bronze, Gold, Platinum, Diamond, Uncertified",
        },
        ("Weeks on chart", "Peak position", "Studio days", "Radio plays"),
        {"Copies sold": "{:,}", "Advance": "${:,}", "Streams": "{:,}"},
        "Released",
    ),
    Theme(
        Kind("candidate", "candidates", _GIVEN, _FAMILY),
        Kind("ward", "wards", _PLACES, "North South Central Heights"),
        {
            "Party": "Civic, Farmers, Harbour League, Independent, Renewal, Unity",
            "Result": "Elected, Re-elected, Defeated, Withdrew, Run-off",
            "Profession": "Teacher, Nurse, Lawyer, Engineer, Grocer, Pilot",
        },
        ("Volunteers", "Rallies", "Endorsements", "Interviews"),
        {"Votes": "{:,}", "Spending": "${:,}", "Donations": "€{:,}"},
        "Nominated",
    ),
)

HELD_OUT = (
    Theme(
        Kind("vineyard", "vineyards", _HELD_PLACES, "Slope Terrace Estate Acres Hollow Bank"),
        Kind("cooperative", "cooperatives", _HELD_FAMILY, "Cellars Growers Vintners"),
        {
            "Grape": "Gamay, Malbec, Riesling, Syrah, Tempranillo, Viognier",
            "Soil": "Chalk, Clay, Granite, Loam, Slate",
            "Irrigation": "Drip, Flood, Rain-fed, Sprinkler, Furrow",
        },
        ("Barrels", "Pickers", "Hectares", "Frost days"),
        {"Bottles": "{:,}", "Yield": "{:,} kg", "Turnover": "¥{:,}"},
        "Planted",
    ),
    Theme(
        Kind("researcher", "researchers", _HELD_GIVEN, _HELD_FAMILY),
        Kind("institute", "institutes", _HELD_PLACES, "Laboratory Academy Observatory"),
        {
            "Discipline": "Botany, Geology, Optics, Genetics, Acoustics, Ecology",
            "Tenure": "Fellow, Visiting, Emeritus, Adjunct, Chair",
            "Group": "Theory, Fieldwork, Instruments, Archive, Outreach",
        },
        ("Papers", "Talks given", "Students", "Referee reports"),
        {"Citations": "{:,}", "Funding": "CHF {:,}", "Compute used": "{:,} h"},
        "Appointed",
    ),
    Theme(
        Kind("turbine", "turbines", _HELD_PLACES, "Alpha Beta Gamma Kappa Sigma Omega"),
        Kind("utility", "utilities", _HELD_FAMILY, "Power Energy Grid"),
        {
            "Foundation": "Monopile, Jacket, Floating, Gravity, Tripod",
            "Drive": "Direct, Geared, Hybrid, Hydraulic, Twin",
            "Mode": "Running, Idle, Curtailed, Testing, Faulted",
        },
        ("Hub height", "Faults", "Service visits", "Idle days"),
        {"Output": "{:,} MWh", "Rotations": "{:,}", "Subsidy": "kr {:,}"},
        "Commissioned",
    ),
)
