# Only a cache: it keeps nothing on disk, and losing it fails no request.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tac-redis
spec:
  replicas: 1
  selector:
    matchLabels: {app: tac-redis}
  template:
    metadata:
      labels: {app: tac-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7
          # The password goes in by standard input, and so stays off the command line.
          command:
            - bash
            - -c
            - >-
              exec redis-server --save "" --maxmemory 4gb --maxmemory-policy allkeys-lru -
              < <(echo "requirepass $(< /etc/tac/redis-password)")
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: redis}
          resources:
            requests: {cpu: 500m, memory: 5Gi}
            limits: {memory: 5Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /etc/tac, readOnly: true}
      volumes:
        - name: secrets
          secret:
            secretName: tac-server
            items: [{key: redis-password, path: redis-password}]
---
apiVersion: v1
kind: Service
metadata:
  name: tac-redis
spec:
  selector: {app: tac-redis}
  ports:
    - {name: redis, port: 6379}
---
# Whoever can write to the cache can choose what builds get.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tac-redis
spec:
  podSelector:
    matchLabels: {app: tac-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: tac-server}
