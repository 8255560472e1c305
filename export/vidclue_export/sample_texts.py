"""The texts on which exports are compared with their originals: the kind of thing that videos say and show."""

QUESTIONS_AND_PASSAGES = (
    (
        "Who will send the budget to the board?",
        "Right, so the last item is the budget. Priya Raman has the figures from the Lisbon office, and she will send "
        "them to the board by Friday. If anything changes before then, tell Tom Okafor, since he signs it off.",
    ),
    (
        "How long does the dough rest?",
        "Once it stops sticking to your fingers, cover the bowl with a damp cloth and let the dough rest for forty "
        "minutes. My grandmother in Naples never used a timer, she just waited until it had doubled.",
    ),
    (
        "What carries oxygen in the blood?",
        "Last week we covered the heart. Today it's the blood itself. Oxygen barely dissolves in plasma, so nearly all "
        "of it is carried by haemoglobin, a protein whose structure Max Perutz worked out in Cambridge.",
    ),
    (
        "When was the bridge opened?",
        "Sydney Harbour Bridge\nOpened: 19 March 1932\nSpan: 503 m\nBuilder: Dorman Long\nEight road lanes, two tracks",
    ),
    (
        "Why did the deployment fail?",
        "so we looked at the logs and um it turned out the deployment failed because a certificate had expired, "
        "nothing to do with the new code at all. Elena from Acme Hosting renewed it and we were back in ten minutes",
    ),
    (
        "Where does the river reach the sea?",
        "The Danube rises in the Black Forest, passes Vienna, Budapest and Belgrade, and reaches the sea in Romania, "
        "where its delta shelters more than three hundred species of birds. UNESCO has listed it since 1991. Upstream, "
        "dams and straightened banks have changed the river a great deal, and the sturgeon that once swam as far as "
        "Germany are now rarely seen beyond the Iron Gates.",
    ),
    (
        "What was the revenue in the third quarter?",
        "Northwind results. Q1 revenue $3.1M. Q2 revenue $3.4M. Q3 revenue $4.2M. Churn fell to 2.5% in Canada.",
    ),
    (
        "Wer hat das Protokoll geschrieben?",
        "Das Protokoll hat Anna Becker geschrieben. Die nächste Sitzung findet am Montag in Hamburg statt.",
    ),
)

SCENES = (
    "a person walking through a door",
    "a red car parked in the street at night",
    "slide with a bar chart",
    "two dogs",
    "Someone in a yellow jacket leaves a parcel beside the gate.",
    "a cup of coffee on a table",
    "ein Fahrrad vor einem Haus",
    "海边的日落",
)
