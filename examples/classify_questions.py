"""Classifies questions by the kind of answer that they ask for, from their parses.

Without arguments it parses a few model-written, model-labelled questions. For the TREC questions of Li and
Roth, give it KeLP's training and test files.
"""

import sys

from sklearn.model_selection import GridSearchCV

import treewise

QUESTIONS = {
    "person": """Who built the first lighthouse? Who painted this ceiling? Who found the source of the Nile?
        Who wrote the letter? Who is the mayor of Lyon? Which chemist named oxygen? Who sang at the wedding?
        Who won the race last year?""",
    "place": """Where is the oldest bridge? Where do swallows spend the winter? Where was the treaty signed?
        Which country grows the most rice? Where does the river end? Where did the ship sink?
        Where are the keys? Where do these trees grow?""",
    "number": """How many moons does Mars have? How much does a piano weigh? How many people live here?
        How long is the tunnel? How many keys has a flute? How far is the coast?
        How much did the tickets cost? How many days are left?""",
}


def main() -> None:
    if len(sys.argv) == 3:
        train, test = (treewise.read_examples(path) for path in sys.argv[1:])
        X, X_test = ([row["grct"] for row in data.X] for data in (train, test))
        y, y_test = train.y, test.y
    else:
        pairs = [
            (f"{question}?", kind) for kind, text in QUESTIONS.items() for question in text.split("?")[:-1]
        ]
        trees = treewise.Parser().parse_many([question for question, _ in pairs])
        kinds = [kind for _, kind in pairs]
        X, X_test = [tree for at, tree in enumerate(trees) if at % 4], trees[::4]
        y, y_test = [kind for at, kind in enumerate(kinds) if at % 4], kinds[::4]

    search = GridSearchCV(treewise.TreeSVC(), {"C": [1, 10], "decay": [0.2, 0.4]}, cv=3).fit(X, y)
    print(f"Accuracy with {search.best_params_}: {search.score(X_test, y_test):.1%}")
    print(search.best_estimator_.explain(X_test[:1], top=3)[0].draw())


if __name__ == "__main__":
    main()
