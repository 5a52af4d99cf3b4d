"""Questions on ideas. Each sets one true statement among three misconceptions."""

from rbflib.teaching.language import translated
from rbflib.teaching.practice.dice import Dice
from rbflib.teaching.practice.question import Choice, Question, Template
from rbflib.teaching.practice.writing import say


def concept(
    name: str, lesson: int, title: str, text: str, true: dict[str, str], false: dict[str, str]
) -> Template:
    """`true` and `false` map statements to their explanations. Variants differ only in the options' order."""

    def write(dice: Dice) -> Question:
        options = dice.shuffled(dice.shared.shuffled(true)[:1] + dice.shared.shuffled(false)[:3])
        choice = Choice("Which one is true?", {o: false.get(o) for o in options})
        steps = [
            say(
                "“<statement>” That is true. <reason>",
                statement=translated(option),
                reason=translated(true[option]),
            )
            if option in true
            else say(
                "“<statement>” That is false. <reason>",
                statement=translated(option),
                reason=translated(false[option]),
            )
            for option in options
        ]
        return Question(text, [choice], steps)

    return Template(name, lesson, title, 2, write)


TEMPLATES = [
    concept(
        "architecture-ideas",
        1,
        "Ideas: the network",
        "Here are four statements about the network.",
        true={
            "A unit's activation depends on the input only through its distance from the center.": (
                "That is what radial means: the direction does not count."
            ),
            "With the units fixed, each output is linear in its weights and its bias.": (
                "An output is a weighted sum of the activations, plus a constant."
            ),
            "Enough units can match any continuous function on a closed, bounded region.": (
                "This is universal approximation. It does not say how many are enough."
            ),
        },
        false={
            "A wider unit gives a smaller activation at its own center than a narrow one does.": (
                "Every unit gives 1 at its center. Unlike a density, it does not get lower as it gets wider."
            ),
            "Each unit multiplies the inputs by its weights, and takes the Gaussian of the sum.": (
                "A unit compares the inputs with its center. It measures a distance, and takes no weighted "
                "sum."
            ),
            "The universal approximation theorem gives the number of units that a task needs.": (
                "The theorem says that a good network exists. It gives neither its size nor its parameters."
            ),
            "Universal approximation means that more units give better predictions on new data.": (
                "The theorem is about a function that we know everywhere. Many units can follow the noise."
            ),
            "A network with several outputs needs a separate set of units for each output.": (
                "All the outputs share the units. Each has only its own weights and bias."
            ),
        },
    ),
    concept(
        "forward-pass-ideas",
        2,
        "Ideas: the forward pass",
        "Here are four statements about the forward pass.",
        true={
            "An input can be so far from every center that no unit responds to it.": (
                "Units are local: past about three widths, a unit is silent."
            ),
            "A wide unit can respond more strongly than a narrow unit that is nearer.": (
                "What counts is the distance measured in widths."
            ),
            "An output can be negative, although every activation is positive.": (
                "Weights and biases can have either sign."
            ),
        },
        false={
            "For any input, the activations of all the units add up to 1.": (
                "Each unit answers alone. All can be near 0, and several can be near 1."
            ),
            "The unit with the nearest center always has the largest activation.": (
                "That holds only if the widths are equal. A wide unit can beat a nearer, narrow one."
            ),
            "Only the most active unit passes its value on to the outputs.": (
                "Every unit contributes its activation times its weight. No winner is picked."
            ),
            "Every output lies between 0 and 1, because every activation does.": (
                "The outputs are linear, and weights and biases can have any size."
            ),
            "The farther an input is from a unit's center, the larger the activation.": (
                "The squared distance grows, but the exponent is negative, so the activation falls."
            ),
        },
    ),
    concept(
        "construction-ideas",
        3,
        "Ideas: building a classifier from groups",
        "Here are four statements about building a classifier from groups.",
        true={
            "A class that is made of three separate round groups gets three units.": (
                "Units follow the groups, and outputs follow the classes."
            ),
            "An input that is far from every group has low membership in all of them.": (
                "Degrees of membership need not add up to 1."
            ),
            "In the four-unit XOR network, the units at (0, 0) and (1, 1) drive one output.": (
                "Both points have equal bits, so they belong to the same class."
            ),
        },
        false={
            "One unit at the mean of each class is enough, however its groups lie.": (
                "The mean of two distant groups lies between them, where the class has no examples."
            ),
            "The activations are the probabilities that the input belongs to each group.": (
                "They are degrees of membership. They need not add up to 1."
            ),
            "The network needs one output for each group, and one unit for each class.": (
                "It is the other way around: a unit for each group, and an output for each class."
            ),
            "XOR is not linearly separable, so a network with linear outputs cannot solve it.": (
                "The outputs are linear in the activations, and the activations are not linear in the inputs."
            ),
            "The output weights must be found by gradient descent before it can classify.": (
                "They are written down: 1 to the unit's own class, and 0 to the others."
            ),
        },
    ),
    concept(
        "gradient-ideas",
        4,
        "Ideas: joint gradient training",
        "Here are four statements about joint gradient training.",
        true={
            "An example that is far from a unit hardly moves that unit's center or width.": (
                "Both gradients contain the activation as a factor, and it is nearly 0 there."
            ),
            "Two runs on the same data can end at different errors if they start differently.": (
                "Descent only goes downhill, so it ends in a local minimum that depends on the start."
            ),
            "A batch epoch gives the same result in whatever order the examples come.": (
                "It adds up all the examples' gradients before it takes its one step."
            ),
        },
        false={
            "With a small enough learning rate, descent finds the lowest error from any start.": (
                "A small rate keeps the error from rising. It does not lead out of a local minimum."
            ),
            "A gradient step on one example always moves each center toward that example.": (
                "That depends on the sign of δ. If the unit adds to the error, its center moves away."
            ),
            "Batch descent changes the parameters once after each example of an epoch.": (
                "That is sequential descent. Batch descent takes one step for the whole epoch."
            ),
            "A center and a vector of output weights are both points in the input space.": (
                "Only a center is. An output's weights define a hyperplane in the hidden space."
            ),
            "The widths cannot be trained by descent, because they stand in an exponent.": (
                "E has a derivative with respect to each width, and descent uses it like any other."
            ),
        },
    ),
    concept(
        "two-stage-ideas",
        5,
        "Ideas: two-stage training",
        "Here are four statements about two-stage training.",
        true={
            "Changing the targets alone leaves the centers of stage one where they were.": (
                "Stage one sees only the inputs."
            ),
            "With the units frozen, stage two trains a single linear layer.": (
                "Its examples are the activations, paired with the targets."
            ),
            "Stage one's centers and widths can serve as the start of joint descent.": (
                "That is the second option for stage two, and it lets the targets move the units."
            ),
        },
        false={
            "K-means puts the centers where the network's output error is largest.": (
                "K-means never sees the targets. It puts the centers where the inputs are."
            ),
            "In competitive learning, every center moves toward each example.": (
                "Only the winner moves: the center that is nearest to the example."
            ),
            "K-means finds the number of units as well as their centers.": (
                "We give it the number of clusters beforehand."
            ),
            "K-means ends at the same centers wherever they start.": (
                "It stops in a local minimum of its cost, which depends on the start."
            ),
            "With the units frozen, the activations must be computed again in each epoch.": (
                "They depend only on the inputs, centers and widths, and none of those changes."
            ),
        },
    ),
    concept(
        "size-ideas",
        6,
        "Ideas: the number of units",
        "Here are four statements about the number of units.",
        true={
            "A network can have a very low training error and still generalize badly.": (
                "Too many units follow the noise in the examples."
            ),
            "The size that a task needs depends on its dimension and on the target's shape.": (
                "More inputs and more detail both need more units, whatever the number of examples."
            ),
            "The adaptive method adds units only when the weights have nearly stopped changing.": (
                "While the weights still move, the present units may yet reach the goal."
            ),
        },
        false={
            "Of several sizes, the one with the lowest training error is the best on new data.": (
                "The training error tends to fall with every unit, even when the network overfits."
            ),
            "The adaptive method removes a unit when its weight has become negative.": (
                "It looks at the size of the weight. A large negative weight makes a useful dip."
            ),
            "The adaptive method adds units after every cycle that misses the error goal.": (
                "The weights must also have stalled. Until then, more training may be enough."
            ),
            "If the signed changes of the weights add up to 0, the weights have stalled.": (
                "Large changes of opposite signs cancel. Add up their absolute values."
            ),
            "A network that underfits can be cured by removing some of its units.": (
                "It has too few units to follow the target. Removing units is a cure for overfitting."
            ),
        },
    ),
    concept(
        "platt-ideas",
        7,
        "Ideas: Platt's method",
        "Here are four statements about Platt's method.",
        true={
            "An example that is too near a center early on could become a unit if it came later.": (
                "The threshold shrinks with time, so later units may lie closer together."
            ),
            "The distance test is self-organization, and the gradient step is supervised.": (
                "The test looks only at the inputs, and the step uses the target."
            ),
            "The same examples in another order can give a network with other centers.": (
                "Each decision depends on the centers so far, and on the time."
            ),
        },
        false={
            "A large error is enough for a new unit, however near the nearest center is.": (
                "The nearest center must be farther than the threshold. Otherwise the method takes a step."
            ),
            "The distance threshold grows with time, so that ever fewer units are added.": (
                "It shrinks to a floor. The first units draw the outline, and later ones the detail."
            ),
            "An example that does not become a unit leaves the network as it was.": (
                "It causes a gradient step on the network that is already there."
            ),
            "A new unit is centered halfway between the example and the nearest center.": (
                "It is centered on the example itself."
            ),
            "The method must see all the examples before it can place its first unit.": (
                "It takes one example at a time, and has a usable network after each."
            ),
        },
    ),
    concept(
        "ols-ideas",
        8,
        "Ideas: orthogonal least squares",
        "Here are four statements about orthogonal least squares.",
        true={
            "A candidate's error reduction ratio can change from one step to the next.": (
                "The ratio comes from its column's orthogonal part, which changes with each new unit."
            ),
            "Adding a unit leaves the weights $b_j$ of the earlier orthogonal columns as they were.": (
                "The columns of Q are orthogonal, so each of their weights is found alone."
            ),
            "Every center that it chooses is the input of one of the examples.": (
                "The examples are the candidates, and no center is moved afterward."
            ),
        },
        false={
            "It ranks the candidates once, by their first ratios, and takes the best few.": (
                "The best few are often near copies. The ratios are found again after every choice."
            ),
            "The weights $b_j$ of the orthogonal columns are also the network's output weights.": (
                "No unit has the shape of an orthogonal column. The output weights solve Av = b."
            ),
            r"A smaller tolerance $\rho$ makes it stop sooner, with fewer units.": (
                "The tolerance is the share that may stay unexplained. A smaller one needs more units."
            ),
            r"The best tolerance $\rho$ is the one with the lowest training error.": (
                "That would always be the smallest one. Choose the tolerance on validation data."
            ),
            "Like k-means, it chooses the centers without looking at the targets.": (
                "An error reduction ratio measures how much of the targets' energy a candidate explains."
            ),
        },
    ),
    concept(
        "mlp-ideas",
        9,
        "Ideas: MLPs and RBF networks",
        "Here are four statements about MLPs and RBF networks.",
        true={
            "An MLP unit splits the input space with a hyperplane, and an RBF unit with a sphere.": (
                "One takes a weighted sum of the inputs, and the other measures a distance."
            ),
            "For one input, usually many units of an MLP are on, but few of an RBF network.": (
                "The MLP's representation is distributed, and the RBF network's is local."
            ),
            "An MLP may have several hidden layers, and an RBF network has exactly one.": (
                "The RBF network has one layer of radial units, followed by linear outputs."
            ),
        },
        false={
            "An MLP is a universal approximator, and an RBF network with one hidden layer is not.": (
                "Both are universal approximators, and one hidden layer is enough for either."
            ),
            "An RBF network is a linear map of its inputs, because its outputs are linear.": (
                "The outputs are linear in the activations. The units make the whole map nonlinear."
            ),
            "One hidden unit of an MLP can enclose a bounded region of the plane.": (
                "It is on throughout a half-space. It takes at least three lines to enclose a region."
            ),
            "Both networks usually place their hidden units by clustering the inputs.": (
                "An MLP trains all its layers on the error, with one algorithm."
            ),
            "An RBF network is distributed, because every unit is connected to every input.": (
                "Only the units near an input respond to it, so the representation is local."
            ),
        },
    ),
    concept(
        "ridge-ideas",
        10,
        "Ideas: regularization",
        "Here are four statements about regularization.",
        true={
            "With a ridge, the best weights can be found even if two examples have the same input.": (
                "It adds λ to every eigenvalue, so none is 0."
            ),
            "The leave-one-out error of a ridge fit can be found with no further fit.": (
                "Each training residual is divided by 1 minus its leverage."
            ),
            "Far from all examples, a Gaussian process returns to its mean and its full variance.": (
                "All the activations are 0 there, so the examples tell it nothing."
            ),
        },
        false={
            r"The best $\lambda$ is the one with the lowest training error.": (
                "That is always the smallest one. Choose by leave-one-out, or on validation data."
            ),
            "Wider units make the interpolation matrix better conditioned.": (
                "Their columns become nearly equal, so the smallest eigenvalue falls toward 0."
            ),
            "The ridge penalizes the bias, as it does the weights.": (
                "The bias is free, so that adding a constant to the targets only shifts the curve."
            ),
            "An irrelevant input should get a very small scale.": (
                "Differences are divided by the scale, so a huge one makes the input drop out."
            ),
            "A leave-one-out error that was used for tuning is still a fair test.": (
                "The search has fitted the noise in that score. Keep test data that it never sees."
            ),
        },
    ),
    concept(
        "project-ideas",
        11,
        "Ideas: testing a model",
        "Here are four statements about testing a model.",
        true={
            "The medians that fill a column's gaps must come from the training rows alone.": (
                "They are learned from data, as weights are."
            ),
            "To predict for new patients, keep all rows of one patient on one side of the split.": (
                "Otherwise the score measures how well the model recognizes patients."
            ),
            "The cross-validated score of the best of many models is a little too good.": (
                "It was picked for being high, and a part of that was luck."
            ),
        },
        false={
            "If the test score disappoints, change the settings until it rises, and report that.": (
                "The test set has then helped to choose the model, and is no longer a test."
            ),
            "A province that is coded 1 to 9 should enter the network as one number.": (
                "Province 2 is no nearer to 1 than to 9. A category gets one column for each value."
            ),
            "An accuracy of 95% always shows that a classifier has learned something.": (
                "If 95% of the rows are in one class, a constant guess does as well."
            ),
            "Copies of a row do no harm, as long as the split is random.": (
                "A test row then has its copy among the training rows. That is leakage."
            ),
            "A row's serial number is a useful input if it helps to predict the target.": (
                "It helps only because the file is sorted, and says nothing about a new row."
            ),
        },
    ),
    concept(
        "spline-ideas",
        12,
        "Ideas: interpolation and splines",
        "Here are four statements about interpolation and splines.",
        true={
            "If all the inputs differ, the Gaussian interpolation matrix has an inverse.": (
                "This is Micchelli's theorem. It does not say that the matrix is well conditioned."
            ),
            r"With a huge $\lambda$, the cubic spline becomes the least-squares line.": (
                "A line has no roughness, so it is all that the penalty leaves."
            ),
            "In a smoothed spline, the largest weight belongs to the example with the largest residual.": (
                "Each residual is λ times its unit's weight."
            ),
        },
        false={
            "Every radial function falls to 0 far from its center.": (
                "The multiquadric, the thin plate and the cubic all grow."
            ),
            "A surface that passes through every example is accurate between them.": (
                "Narrow units return to the bias there, and wide ones can swing far out."
            ),
            "Thin-plate units alone can interpolate any examples whose inputs all differ.": (
                "Their matrix may have no inverse. They need a linear term and side conditions."
            ),
            "The roughness penalty is the sum of the squared weights.": (
                "That is the ridge. Roughness belongs to the curve, and equals vᵀHv."
            ),
            "Outside its examples, a natural cubic spline returns to the mean target.": (
                "It goes on as a straight line, which costs no roughness."
            ),
        },
    ),
    concept(
        "probability-ideas",
        13,
        "Ideas: densities and probabilities",
        "Here are four statements about densities and probabilities.",
        true={
            "A Parzen density can be larger than 1.": ("Only its area must be 1. A narrow bump is tall."),
            "The output of a GRNN never leaves the range of the targets.": (
                "It is a weighted average of them."
            ),
            "A class can have the higher density at an input, and yet be the less probable.": (
                "Bayes' rule multiplies each density by its prior."
            ),
        },
        false={
            "Far from all examples, the normalized units are all near 0.": (
                "They always add up to 1. Far away, the nearest example gets the whole vote."
            ),
            "The weights of a probabilistic neural network are found by least squares.": (
                "They are the targets themselves, so nothing is trained."
            ),
            "The E step gives each example wholly to its nearest center.": (
                "That is k-means. The E step shares each example among the bumps."
            ),
            "The mixture with the highest likelihood is always the most useful one.": (
                "A bump that collapses on one example makes the likelihood grow without limit."
            ),
            "The log loss charges the same for every wrong answer.": (
                "It charges far more for a wrong answer that was sure."
            ),
        },
    ),
    concept(
        "kernel-ideas",
        14,
        "Ideas: kernel machines",
        "Here are four statements about kernel machines.",
        true={
            "Removing an example that is not a support vector leaves the trained SVM as it was.": (
                "Its α is 0, so it has no part in the solution."
            ),
            "An SVM with a Gaussian kernel is an RBF network.": (
                "Its centers are the support vectors, and its weights are α times the targets."
            ),
            "The dual needs the examples' features only through their dot products.": (
                "So a kernel can supply those, and the features are never computed."
            ),
        },
        false={
            "An example on the correct side of the boundary never has a hinge loss.": (
                "Inside the margin it still has one."
            ),
            "A larger $C$ tolerates more examples inside the margin.": (
                "C is the price of the hinge loss, so a larger one tolerates less."
            ),
            "Any symmetric function of two inputs is a kernel.": (
                "Its matrices must also have vᵀKv ≥ 0 for every v."
            ),
            "The output of an SVM is the probability of its class.": (
                "It can be any number. Only its sign gives the class."
            ),
            "A threshold of one half is best, whatever the two kinds of error cost.": (
                "If a miss costs c times a false alarm, the threshold is 1 / (1 + c)."
            ),
        },
    ),
]
