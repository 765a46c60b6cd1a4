// Chain SECONDS: spins at the end of a known call chain, then prints Java's own stack trace for it.
// build java-classes: -g
public class Chain {
	static long sink;
	static boolean reports;

	static class Shop {
		long inner(long seed) {
			if (reports) {
				StringBuilder folded = new StringBuilder();
				for (StackTraceElement frame : new Throwable().getStackTrace())
					folded.insert(0, frame.getClassName() + "." + frame.getMethodName() + ";");
				System.err.println(folded);
			}
			for (long round = 0; round < 3000; round++)
				seed = seed * 6364136223846793005L + round;
			return seed;
		}
	}

	static long middle(Shop shop) {
		return shop.inner(sink) + 1;
	}

	static void outer(Shop shop) {
		sink += middle(shop);
	}

	public static void main(String[] words) {
		Shop shop = new Shop();
		long end = System.nanoTime() + Long.parseLong(words[0]) * 1000000000L;
		while (System.nanoTime() < end)
			for (int round = 0; round < 20; round++)
				outer(shop);
		reports = true;
		outer(shop);
	}
}
