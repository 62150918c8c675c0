logistic: {select: 8, tune: {c: [0.1, 1]}}
svm: {select: 8}
knn: {select: 8}
random_forest: {select: 8, trees: 10}
gradient_boosting: {select: 8, trees: 10}
mlp: {select: 8, hidden: [8], iterations: 20}
msrnn: {select: 9, epochs: 2}
