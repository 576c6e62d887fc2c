#include "ThreadPool.h"

#include "../../Support/Escape.h"

#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl::rt;

ThreadPool::~ThreadPool() {
  {
    std::scoped_lock lock(mutex);
    isStopping = true;
  }
  posted.notify_all();
  for (std::thread &worker : workers)
    worker.join();
}

void ThreadPool::work(unsigned thread) {
  uint64_t done = 0;
  std::unique_lock lock(mutex);
  while (true) {
    posted.wait(lock, [&] {
      return isStopping || (current && serial != done && thread < invited);
    });
    if (isStopping)
      return;
    done = serial;
    const Job &job = *current;
    ++busy;
    lock.unlock();
    job(thread);
    lock.lock();
    if (--busy == 0)
      finished.notify_one();
  }
}

void ThreadPool::run(unsigned count, const Job &job) {
  if (count == 1)
    return job(0);
  try {
    while (workers.size() + 1 < count)
      workers.emplace_back(&ThreadPool::work, this, workers.size() + 1);
  } catch (const std::system_error &error) {
    fail(Error::Kind::Device, "cannot start ", count,
         " threads: ", error.what());
  }

  std::unique_lock lock(mutex);
  current = &job;
  invited = count;
  ++serial;
  lock.unlock();
  posted.notify_all();
  job(0);
  lock.lock();
  current = nullptr;
  const Interruption *interruption = Interruption::current();
  while (!finished.wait_for(lock, std::chrono::milliseconds(20),
                            [&] { return busy == 0; }))
    if (interruption && interruption->isRequested())
      for (std::thread &worker : workers)
        pthread_kill(worker.native_handle(), escapeSignal);
}
