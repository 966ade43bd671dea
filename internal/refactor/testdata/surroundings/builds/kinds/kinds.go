package kinds

type Kind int
